package cache

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

type vec = mgl64.Vec3

func vecAt(numbers []float32, v int32) vec {
	return vec{float64(numbers[3*v]), float64(numbers[3*v+1]), float64(numbers[3*v+2])}
}

// piece is vertices that may move as one body, and its keys in the clip that is being fitted.
type piece struct {
	vertices []int32
	// Its shape is that of the first frame that shows it. Three corners tell how it is turned.
	shaped  bool
	corners [3]int32
	centre  vec
	spread  float64
	axes    mgl64.Mat3
	keys    [3]scene.Channel
	hidden  bool // at its latest key
	misfit  float64
	askew   int
}

// Rigid is a cache as pieces that each keep their shape.
type Rigid struct {
	// Scene has the cache's vertices in their order, each skinned to a node for its piece.
	Scene  *scene.Scene
	Pieces int
	Misfit float64 // the farthest that a vertex is from the cache's, in any frame
}

// Fit finds the rigid pieces of a deforming cache. It soon gives up on one whose vertices
// would be off by more than some distance. size is that of the model.
func Fit(ctx context.Context, s *scene.Scene, size, within float64) (*Rigid, error) {
	const mostAskew = 0.01 // of the normals, since slivers have no steady ones
	numbers, count := s.Cache.Pieces()
	if count > scene.MaxJoints {
		return nil, fault.Input.Errorf("the cache has %d separate pieces, and a rig holds %d; use ‹mode› vertex", count, scene.MaxJoints)
	}
	rest := s.RestPose()
	f := &fitter{pieces: make([]piece, count), positions: rest.Positions, normals: rest.Normals, least: 1e-6 * size}
	for v, number := range numbers {
		f.pieces[number].vertices = append(f.pieces[number].vertices, int32(v))
	}
	rigid, clips := &Rigid{Pieces: count}, slices.Clone(s.Clips)
	for c := range clips {
		for _, time := range framesIn(s.Cache, &clips[c]) {
			at := At(s, &s.Clips[c], float64(time))
			misfit, askew, err := f.fit(ctx, time, at.Positions(), at.Normals())
			if err = cmp.Or(err, s.Cache.Err()); err != nil {
				return nil, err
			}
			rigid.Misfit = max(rigid.Misfit, misfit)
			if bent := !(misfit <= within) || askew > mostAskew; bent && len(at.terms) > 2 {
				return nil, fault.Input.Errorf("‹closeLoops› blends a cache vertex by vertex, which bends its pieces, so it is no ‹mode› rig; use ‹mode› vertex")
			} else if bent {
				return nil, fault.Input.Errorf("the cache bends: at %.4g s, rigid pieces would be off by %.3g mm and %.2g%% of their normals, so it is no ‹mode› rig; use ‹mode› vertex, or raise ‹maxError›", time, 1000*misfit, 100*askew)
			}
		}
		clips[c].Channels, clips[c].Closing = nil, 0
		for i := range f.pieces {
			for path, keys := range f.pieces[i].keys {
				keys.Node, keys.Path, keys.Interpolation, keys.Width = len(s.Nodes)+i, scene.Path(path), scene.Linear, len(keys.Values)/len(keys.Times)
				clips[c].Channels = append(clips[c].Channels, keys)
			}
			f.pieces[i].keys = [3]scene.Channel{}
		}
	}
	rigid.Scene = f.skinned(s, numbers, clips)
	return rigid, nil
}

// framesIn returns the times of the frames that a clip shows, or shows a blend of.
func framesIn(c *scene.Cache, clip *scene.Clip) []float32 {
	start, end := clip.Start+scene.FrameSlack(clip.Start), clip.Start+clip.Duration-scene.FrameSlack(clip.Start+clip.Duration)
	first := max(sort.Search(len(c.Times), func(i int) bool { return float64(c.Times[i]) > start })-1, 0)
	last := sort.Search(len(c.Times)-1, func(i int) bool { return float64(c.Times[i]) >= end })
	return c.Times[first : max(first, last)+1]
}

type fitter struct {
	pieces             []piece
	positions, normals []float32 // of the shapes
	least              float64   // spread of a piece that is shown
}

// fit adds a frame to every piece. It returns the worst distance, and the share of normals that are off.
func (f *fitter) fit(ctx context.Context, time float32, positions, normals []float32) (misfit, askew float64, err error) {
	const together = 64
	err = parallel.For(ctx, (len(f.pieces)+together-1)/together, func(run int) error {
		for i := run * together; i < min((run+1)*together, len(f.pieces)); i++ {
			f.fitPiece(&f.pieces[i], time, positions, normals)
		}
		return nil
	})
	for i := range f.pieces {
		misfit, askew = max(misfit, f.pieces[i].misfit), askew+float64(f.pieces[i].askew)/float64(len(positions)/3)
	}
	return misfit, askew, err
}

func (f *fitter) fitPiece(p *piece, time float32, positions, normals []float32) {
	const sameSize, sameNormal = 2e-5, 0.9986 // the cosine of 3 degrees
	var centre vec
	for _, v := range p.vertices {
		centre = centre.Add(vecAt(positions, v))
	}
	centre = centre.Mul(1 / float64(len(p.vertices)))
	spread := 0.0
	for _, v := range p.vertices {
		spread += vecAt(positions, v).Sub(centre).LenSqr() / float64(len(p.vertices))
	}
	spread, p.misfit, p.askew = math.Sqrt(spread), 0, 0
	if spread <= f.least {
		p.addKey(time, centre, mgl64.QuatIdent(), 0)
		return
	}
	if !p.shaped {
		f.shape(p, centre, spread, positions, normals)
	}
	turn, size := axesOf(p.corners, positions).Mul3(p.axes.Transpose()), spread/p.spread
	if math.Abs(size-1) < sameSize {
		size = 1
	}
	for _, v := range p.vertices {
		p.misfit = max(p.misfit, turn.Mul3x1(vecAt(f.positions, v).Sub(p.centre)).Mul(size).Add(centre).Sub(vecAt(positions, v)).LenSqr())
		if normal := vecAt(normals, v); turn.Mul3x1(vecAt(f.normals, v)).Dot(normal) < sameNormal*normal.Len() {
			p.askew++
		}
	}
	p.misfit = math.Sqrt(p.misfit)
	p.addKey(time, centre, mgl64.Mat4ToQuat(turn.Mat4()), size)
}

// shape takes a piece as it is now, with corners that are far apart.
func (f *fitter) shape(p *piece, centre vec, spread float64, positions, normals []float32) {
	farthest := func(distance func(vec) float64) int32 {
		return slices.MaxFunc(p.vertices, func(a, b int32) int { return cmp.Compare(distance(vecAt(positions, a)), distance(vecAt(positions, b))) })
	}
	p.corners[0] = farthest(func(v vec) float64 { return v.Sub(centre).LenSqr() })
	first := vecAt(positions, p.corners[0])
	p.corners[1] = farthest(func(v vec) float64 { return v.Sub(first).LenSqr() })
	p.corners[2] = farthest(func(v vec) float64 { return v.Sub(first).Cross(vecAt(positions, p.corners[1]).Sub(first)).LenSqr() })
	p.shaped, p.centre, p.spread, p.axes = true, centre, spread, axesOf(p.corners, positions)
	for _, v := range p.vertices {
		normal := vecAt(normals, v).Add(vec{0, 1e-18, 0}).Normalize()
		for axis := range int32(3) {
			f.positions[3*v+axis], f.normals[3*v+axis] = positions[3*v+axis], float32(normal[axis])
		}
	}
}

// axesOf returns a frame that turns with three corners. Any will do for those in a line.
func axesOf(corners [3]int32, positions []float32) mgl64.Mat3 {
	first := vecAt(positions, corners[0])
	along := vecAt(positions, corners[1]).Sub(first).Add(vec{1e-30, 0, 0}).Normalize()
	across := along.Cross(vecAt(positions, corners[2]).Sub(first))
	if across.Len() == 0 {
		across = along.Cross(vec{0.36, 0.48, 0.8})
	}
	across = across.Normalize()
	return mgl64.Mat3FromCols(along, across, along.Cross(across))
}

// addKey makes a piece come and go at once, and stay where it was while it is hidden.
func (p *piece) addKey(time float32, place vec, turn mgl64.Quat, size float64) {
	for path, value := range [...][]float64{place[:], append(turn.V[:], turn.W), {size, size, size}} {
		keys := &p.keys[path]
		if len(keys.Times) > 0 && p.hidden != (size == 0) {
			keys.Times, keys.Values = append(keys.Times, time), append(keys.Values, keys.Values[len(keys.Values)-len(value):]...)
		}
		keys.Times = append(keys.Times, time)
		for _, v := range value {
			keys.Values = append(keys.Values, float32(v))
		}
	}
	p.hidden = size == 0
}

// skinned returns a scene that plays the pieces.
func (f *fitter) skinned(s *scene.Scene, numbers []int32, clips []scene.Clip) *scene.Scene {
	out, skin := *s, scene.Skin{}
	out.Cache, out.Clips, out.Nodes, out.Parts = nil, clips, slices.Clone(s.Nodes), slices.Clone(s.Parts)
	for _, p := range f.pieces {
		skin.Joints, skin.InverseBind = append(skin.Joints, len(out.Nodes)), append(skin.InverseBind, mgl64.Translate3D(p.centre.Mul(-1).Elem()))
		out.Nodes = append(out.Nodes, scene.Node{Parent: -1, Translation: p.centre, Rotation: [4]float64{3: 1}, Scale: vec{1, 1, 1}})
	}
	out.Skins = []scene.Skin{skin}
	for i := range out.Parts {
		part, g := &out.Parts[i], *out.Parts[i].Geometry
		g.Positions, g.Normals = f.positions[3*part.Offset:][:3*g.Vertices], f.normals[3*part.Offset:][:3*g.Vertices]
		g.Influences, g.Weights = 1, slices.Repeat([]float32{1}, g.Vertices)
		for _, number := range numbers[part.Offset:][:g.Vertices] {
			g.Joints = append(g.Joints, uint16(number))
		}
		part.Geometry, part.Skin = &g, 0
	}
	return &out
}
