package players_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

type vector = [3]float64

// meshVertex and played have the layout of the test kernels' buffers.
type meshVertex struct {
	Position, Normal, Tangent [4]float32
	UV                        [8][2]float32
}

// played holds position and spare, normal and age, and tangent.
type played [3][4]float32

// instance is the data of vatPlayTracks.
type instance struct{ Track, Previous, Fade [4]float32 }

const (
	asBaked, loop, once = 0, 1, 2
	// clock is the reading at which every instance is played.
	clock = 2.0
)

// sampleVertices returns a few hundred vertices from all over the playback mesh.
func sampleVertices(t *testing.T, bake *vat.Bake) []meshVertex {
	var vertices []meshVertex
	for _, primitive := range readMesh(t, bake).Primitives {
		for i := 0; i < primitive.Vertices; i += 1 + primitive.Vertices/300 {
			vertices = append(vertices, vertexOf(primitive, i))
		}
	}
	return vertices
}

func vertexOf(primitive scene.MeshPrimitive, i int) meshVertex {
	var vertex meshVertex
	targets := map[string][]float32{"POSITION": vertex.Position[:], "NORMAL": vertex.Normal[:], "TANGENT": vertex.Tangent[:]}
	for set := range vertex.UV {
		targets["TEXCOORD_"+strconv.Itoa(set)] = vertex.UV[set][:]
	}
	for name, target := range targets {
		width := primitive.Widths[name]
		copy(target, primitive.Attributes[name][i*width:(i+1)*width])
	}
	return vertex
}

// visits covers every gap between frames, so also those that cross a page,
// then times outside a clip in each mode, and the stages of a crossfade.
func (e *expectation) visits() []instance {
	var instances []instance
	if e.rig != nil {
		instances = e.rigInstances()
	}
	m := &e.Manifest
	at := func(clip int, phase float64, mode int) [4]float32 {
		const speed = 0.25
		return [4]float32{float32(clip), float32(phase*m.Clips[clip].Duration - speed*clock), speed, float32(mode)}
	}
	for i, clip := range m.Clips {
		for frame := 0; frame < clip.Frames-1 && e.rig == nil; frame++ {
			instances = append(instances, instance{Track: at(i, (float64(frame)+0.3)/float64(clip.Frames-1), once)})
		}
		for _, mode := range []int{asBaked, loop, once} {
			instances = append(instances, instance{Track: at(i, 2.37, mode)}, instance{Track: at(i, -0.21, mode)})
		}
	}
	for _, start := range []float32{clock - 1, clock - 0.125, clock + 1} {
		instances = append(instances, instance{at(0, 0.43, loop), at(len(m.Clips)-1, 0.57, once), [4]float32{start, 0.5}})
	}
	return instances
}

// pose is a vertex in float64, by the Go decoder.
type pose struct {
	position, normal, tangent vector
	spare, age                float64
}

// expectation plays a bake on the CPU.
type expectation struct {
	*vat.Bake
	t      *testing.T
	frames []*vat.Frame
	meshes []*vat.TopologyMesh
	rig    *vat.RigReader
	poses  map[instance]*vat.RigPose
	sets   []int
}

func newExpectation(t *testing.T, bake *vat.Bake) *expectation {
	e := &expectation{Bake: bake, t: t, poses: map[instance]*vat.RigPose{}}
	if bake.Rig != nil {
		var err error
		e.rig, err = bake.ReadRig()
		check(t, err)
	}
	if bake.Topology != nil {
		e.readMeshes()
	}
	for i := 0; i < bake.Frames() && e.rig == nil && e.meshes == nil; i++ {
		frame, err := bake.ReadFrame(i)
		check(t, err)
		e.frames = append(e.frames, frame)
	}
	for _, name := range slices.Concat([]string{bake.Lookup}, bake.Joints, bake.Weights) {
		if name != "" {
			e.sets = append(e.sets, int(name[len(name)-1]-'0'))
		}
	}
	return e
}

func (e *expectation) play(vertex meshVertex, one instance) pose {
	if e.rig != nil {
		return e.playRig(vertex, one)
	}
	if e.meshes != nil {
		return e.playCorner(vertex, one)
	}
	result := e.sample(vertex, one.Track)
	if one.Fade[1] > 0 {
		result = blend(e.sample(vertex, one.Previous), result, one.faded())
	}
	return result
}

// faded returns how much of the fade has passed.
func (one instance) faded() float64 {
	return min(max((clock-float64(one.Fade[0]))/float64(one.Fade[1]), 0), 1)
}

// seconds returns how far a track is into its clip.
func (e *expectation) seconds(track [4]float32) float64 {
	clip := e.Clips[int(track[0])]
	time := float64(track[1]) + float64(track[2])*clock
	if track[3] == loop || track[3] == asBaked && clip.Loop {
		time -= clip.Duration * math.Floor(time/clip.Duration)
	}
	return time
}

func (e *expectation) sample(vertex meshVertex, track [4]float32) pose {
	clip, time := e.Clips[int(track[0])], e.seconds(track)
	i := 0
	for i+1 < clip.Frames && clip.Time(i+1)-clip.Start <= time {
		i++
	}
	before, _ := e.frame(vertex, clip.FirstFrame+i)
	if time <= 0 || i+1 == clip.Frames {
		return before
	}
	after, jumped := e.frame(vertex, clip.FirstFrame+i+1)
	if jumped {
		return before
	}
	return blend(before, after, (time+clip.Start-clip.Time(i))/(clip.Time(i+1)-clip.Time(i)))
}

func (e *expectation) frame(vertex meshVertex, number int) (p pose, jumped bool) {
	frame := e.frames[number]
	p = pose{position: widen(vertex.Position), normal: widen(vertex.Normal), tangent: widen(vertex.Tangent)}
	if e.Kind == vat.KindBone {
		return e.skin(vertex, p, frame), false
	}
	column, row := int(vertex.UV[e.sets[0]][0]), int(vertex.UV[e.sets[0]][1])
	if !e.Textures.Position.IsRelative() {
		p.position = vector{}
	}
	p.position = add(p.position, frame.Position(column, row), 1)
	if e.Textures.Normal != nil {
		p.normal = unit(frame.Normal(column, row))
		if e.Textures.Normal.Spare != "" {
			p.spare = frame.Spare(column, row)
		}
	}
	if e.Textures.Tangent != nil {
		p.tangent = unit(frame.Tangent(column, row))
	}
	if e.Textures.Age != nil {
		p.age, jumped = frame.Age(column, row)
	}
	return p, jumped
}

func (e *expectation) skin(vertex meshVertex, bind pose, frame *vat.Frame) pose {
	var sum [3][4]float64
	for k := range 4 {
		joint, weight := vertex.UV[e.sets[k/2]][k%2], vertex.UV[e.sets[2+k/2]][k%2]
		for axis, row := range frame.Bone(e.Layout.Cell(int(joint))) {
			for column, value := range row {
				sum[axis][column] += float64(weight) * value
			}
		}
	}
	return bind.moved(sum)
}

// moved finds the normal without cofactors: it is perpendicular to two moved
// directions in the surface, on the side where the moved normal lies.
func (bind pose) moved(rows [3][4]float64) pose {
	move := func(v vector, w float64) (moved vector) {
		for axis, row := range rows {
			moved[axis] = dot(vector(row[:3]), v) + row[3]*w
		}
		return moved
	}
	across := cross(bind.normal, vector{0.36, 0.48, 0.8})
	normal := cross(move(across, 0), move(cross(bind.normal, across), 0))
	normal = add(vector{}, normal, math.Copysign(1, dot(normal, move(bind.normal, 0))))
	return pose{position: move(bind.position, 1), normal: unit(normal), tangent: unit(move(bind.tangent, 0))}
}

func blend(a, b pose, share float64) pose {
	mix := func(a, b vector) vector { return add(a, add(b, a, -1), share) }
	return pose{
		mix(a.position, b.position), unit(mix(a.normal, b.normal)), unit(mix(a.tangent, b.tangent)),
		a.spare + (b.spare-a.spare)*share, a.age + (b.age-a.age)*share,
	}
}

func widen(v [4]float32) vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

func dot(a, b vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func add(a, b vector, times float64) vector {
	return vector{a[0] + b[0]*times, a[1] + b[1]*times, a[2] + b[2]*times}
}

func cross(a, b vector) vector {
	return vector{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

func unit(v vector) vector { return add(vector{}, v, 1/math.Sqrt(max(dot(v, v), 1e-60))) }

func distance(a, b vector) float64 { return math.Sqrt(dot(add(a, b, -1), add(a, b, -1))) }
