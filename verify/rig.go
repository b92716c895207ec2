package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// rigChecker plays a rig bake as a player would, and compares it with the reference.
type rigChecker struct {
	*Checker
	reader   *vat.RigReader
	vertices []rigVertex
	gains    []float64 // the most that each joint lengthens a vector, in any frame
	skeleton *skeletonCheck
}

// rigVertex is a vertex of the playback mesh, and its record.
type rigVertex struct {
	*vat.RigVertex
	position, normal, tangent Vec
}

func storedRig(ctx context.Context, bake *vat.Bake, options StoredOptions) (*Report, error) {
	source, err := loadSource(ctx, bake, options)
	if err != nil {
		return nil, err
	}
	frameDone := options.frameCounter(source.Vertices(), bake.Frames())
	report, err := Rig(ctx, bake, source, requestOf(&bake.Manifest), func(int) { frameDone() })
	if report != nil {
		report.Scope = "checksums, source hashes, the manifest, the mesh, and " + report.Scope
	}
	return report, err
}

// Rig checks the files of a rig bake against its source and the user's request, on
// and between all frames. It tells progress of the frames done, from any goroutine.
// Wrong values are in the report, and are no error.
func Rig(ctx context.Context, bake *vat.Bake, source *scene.Scene, request *vat.Options, progress func(frames int)) (*Report, error) {
	c, err := newRigChecker(ctx, bake, source, request)
	if err != nil {
		return nil, err
	}
	if source.Cache != nil {
		return c.checkPieces(ctx, true, progress)
	}
	var done atomic.Int64
	err = eachRun(ctx, bake.Frames(), func(first, last int) {
		c.scanFrames(first, min(last+1, bake.Frames()-1), first, last, nil)
		for range last + 1 - first {
			progress(int(done.Add(1)))
		}
	})
	if err != nil {
		return nil, err
	}
	report := c.report()
	report.Scope = "every vertex, on and between the stored frames, against the float64 reference"
	return report, nil
}

// describesRig is Describes for a rig, of which it plays each clip's first frame.
func describesRig(ctx context.Context, bake *vat.Bake, source *scene.Scene) error {
	c, err := newRigChecker(ctx, bake, source, requestOf(&bake.Manifest))
	if err != nil {
		return err
	}
	if source.Cache != nil {
		report, err := c.checkPieces(ctx, false, func(int) {})
		return cmp.Or(err, report.Err())
	}
	for _, clip := range bake.Clips {
		c.scanFrames(clip.FirstFrame, clip.FirstFrame, clip.FirstFrame, clip.FirstFrame, nil)
	}
	return c.report().Err()
}

func newRigChecker(ctx context.Context, bake *vat.Bake, source *scene.Scene, request *vat.Options) (_ *rigChecker, err error) {
	subject, mesh, err := newSubject(bake, source)
	if err != nil {
		return nil, err
	}
	c := &rigChecker{Checker: newChecker(subject)}
	if err := cmp.Or(c.checkClaims(bake, request, mesh), checkPromise(&bake.Manifest)); err != nil {
		return nil, fault.Check.Wrap(err)
	}
	if err := c.checkLODs(ctx, &bake.Manifest, bake.Dir); err != nil {
		return nil, err
	}
	if c.reader, err = bake.ReadRig(); err != nil {
		return nil, err
	}
	if err := c.readVertices(mesh); err != nil {
		return nil, fault.Check.Wrap(err)
	}
	c.rig, c.claimErr = c, c.checkReach()
	c.batches = c.newBatches()
	c.skeleton, err = newSkeletonCheck(c)
	return c, fault.Check.Wrap(err)
}

func checkPromise(m *vat.Manifest) error {
	if asked := m.Options.MaxError; !hasBudget(m) || asked > 0 && m.Rig.MaxError > asked {
		return fmt.Errorf("rig.maxError is %g, and options.maxError %g", m.Rig.MaxError, asked)
	}
	return nil
}

func (c *rigChecker) readVertices(mesh *scene.Mesh) error {
	records := map[[2]int]*vat.RigVertex{}
	for p, part := range c.Manifest.Parts {
		attributes := mesh.Primitives[part.MeshPrimitive].Attributes
		for v := range part.Vertices {
			index := c.Scene.Parts[p].Offset + v
			x, row := c.Mesh.cell(index)
			if records[[2]int{x, row}] == nil {
				record, err := c.reader.Vertex(x, row)
				if err != nil {
					return err
				}
				records[[2]int{x, row}] = &record
			}
			vertex := rigVertex{RigVertex: records[[2]int{x, row}], position: vecAt(c.Mesh.Positions, 3, index)}
			if normals := attributes["NORMAL"]; normals != nil {
				vertex.normal = vecAt(normals, 3, part.FirstVertex+v)
			}
			if tangents := attributes["TANGENT"]; tangents != nil {
				vertex.tangent = vecAt(tangents, 4, part.FirstVertex+v)
			}
			c.vertices = append(c.vertices, vertex)
		}
	}
	return nil
}

// between returns the time from one frame to the next, and where in it the first is checked.
func (c *rigChecker) between(clip, frame, next int) (between interval, opens float64) {
	timing := &c.timings[clip]
	timeOf := func(frame int) float64 {
		if frame == timing.FirstFrame+timing.Frames-1 {
			return timing.Start + timing.Duration // which float32 has rounded
		}
		return timing.Start + c.reader.Times[frame]
	}
	between = c.motions[clip].between(timeOf(frame), timeOf(next))
	// A jump is stored a few microseconds before it happens, and holds from there on.
	for opens = between.from; len(between.pieces) > 0 && between.pieces[0].jump; between.pieces = between.pieces[1:] {
		opens = between.pieces[0].end
	}
	between.cutInTheMiddle()
	return between, opens
}

// cutInTheMiddle is for a blend of quaternions, which is first behind a steady turn
// and then ahead of it.
func (i *interval) cutInTheMiddle() {
	middle := (i.from + i.to) / 2
	at := slices.IndexFunc(i.pieces, func(p piece) bool {
		return !p.jump && p.end-p.start > (i.to-i.from)/4 && math.Abs(middle-(p.start+p.end)/2) < 0.4*(p.end-p.start)
	})
	if at >= 0 {
		i.pieces = slices.Insert(i.pieces, at+1, piece{start: middle, end: i.pieces[at].end})
		i.pieces[at].end = middle
	}
}

func (c *rigChecker) checkVertex(check *frameCheck, p, vertex int) {
	part, allowed := &c.Scene.Parts[p], c.Manifest.Rig.MaxError
	want, got := check.pose.Vertex(p, vertex-part.Offset), check.rig.position(&c.vertices[vertex])
	if err := got.minus(want.Position).length(); check.position.add(err, allowed) {
		check.position.consider(observation{err, allowed, check.index, vertex, want.Position, got})
	}
	check.bounds.checkWithin(check.box, want.Position, 0, check.index, vertex)
	c.checkDirections(check, check.rig, part, vertex, &want)
}

// meshStep is what storing does to a direction of the mesh.
func (c *rigChecker) meshStep() float64 {
	if c.Manifest.Options.Compact() {
		return compactDirectionErr
	}
	return normalisingError
}

// leastStep is no more than checkDirections allows any direction, unless morphs double its length.
func (c *rigChecker) leastStep(role vat.Role) float64 {
	return rigTurnStep*(1+flagValue(role == vat.RoleNormal)) + c.meshStep()/2
}

func (c *rigChecker) checkDirections(check *frameCheck, played *rigPose, part *scene.Part, vertex int, want *Vertex) {
	stored := &c.vertices[vertex]
	normal, tangent, morphErr := stored.normal, stored.tangent, c.meshStep()
	for i := range stored.Morphs {
		morph, weight := &stored.Morphs[i], played.Weights[stored.Morphs[i].Slot]
		normal, tangent = normal.plus(vecOf(morph.Normal).times(weight)), tangent.plus(vecOf(morph.Tangent).times(weight))
		morphErr += rigWeightStep * (math.Abs(weight) + vecOf(morph.Normal).length() + vecOf(morph.Tangent).length())
	}
	var skin transform
	for _, influence := range stored.Influences {
		joint, weight := &played.joints[influence.Joint], influence.Weight
		skin.x, skin.y, skin.z = skin.x.plus(joint.x.times(weight)), skin.y.plus(joint.y.times(weight)), skin.z.plus(joint.z.times(weight))
		skin.linearErr += weight * joint.linearErr
	}
	skin.stretch = skin.matrix.stretch() + skin.linearErr
	if part.HasNormals {
		turned, err, flat := skin.normal(normal, normal.length(), morphErr)
		if (flat || want.flat) && turned.dot(want.Normal) < 0 {
			turned = turned.times(-1)
		}
		check.compare(&check.normal, vertex, want.Normal, want.normalErr, turned, stepOf(err, turned))
	}
	if part.Tangents != nil {
		turned := skin.vector(tangent)
		check.compare(&check.tangent, vertex, want.Tangent, want.tangentErr, turned, stepOf(skin.linearErr*tangent.length()+skin.stretch*morphErr, turned))
	}
}

// stepOf returns how far an error may turn a vector.
func stepOf(err float64, v Vec) float64 { return directionError(v.length(), err) }

func (c *rigChecker) report() *Report {
	report := c.Report()
	if worst, promise := report.Blend.WorstMM, Number(toMillimetres(c.Manifest.Rig.MaxError)); !(worst <= promise) {
		report.refute(fmt.Errorf("rig.maxError promises %.6g mm, and after %s it is off by %.6g mm", promise, report.Blend.Location, worst))
	}
	for clip := range c.truths {
		report.refute(checkLoop(&c.Manifest.Clips[clip], &c.truths[clip]))
	}
	return report
}
