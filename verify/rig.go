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
	"github.com/vatbake/vatbake/internal/parallel"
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
	c, err := newRigChecker(bake, source, request)
	if err != nil {
		return nil, err
	}
	var done atomic.Int64
	err = parallel.For(ctx, bake.Frames(), func(frame int) error {
		c.check(frame)
		progress(int(done.Add(1)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	report := c.report()
	report.Scope = "every vertex, on and between the stored frames, against the float64 reference"
	return report, nil
}

// describesRig is Describes for a rig, of which it plays each clip's first frame.
func describesRig(bake *vat.Bake, source *scene.Scene) error {
	c, err := newRigChecker(bake, source, requestOf(&bake.Manifest))
	if err != nil {
		return err
	}
	for _, clip := range bake.Clips {
		c.check(clip.FirstFrame)
	}
	return c.report().Err()
}

func newRigChecker(bake *vat.Bake, source *scene.Scene, request *vat.Options) (_ *rigChecker, err error) {
	subject, mesh, err := newSubject(bake, source)
	if err != nil {
		return nil, err
	}
	c := &rigChecker{Checker: NewChecker(subject, Full)}
	if err := cmp.Or(c.checkClaims(&bake.Manifest, request, mesh), checkPromise(&bake.Manifest)); err != nil {
		return nil, fault.Check.Wrap(err)
	}
	if c.reader, err = bake.ReadRig(); err != nil {
		return nil, err
	}
	if err := c.readVertices(mesh); err != nil {
		return nil, fault.Check.Wrap(err)
	}
	c.claimErr = c.checkReach()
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

// rigPose is a stored pose, in the check's own types.
type rigPose struct {
	*vat.RigPose
	joints []matrix
}

func (c *rigChecker) played(at vat.RigCursor) *rigPose {
	pose := &rigPose{RigPose: c.reader.Pose(at)}
	pose.joints = make([]matrix, len(pose.Joints))
	for j, m := range pose.Joints {
		column := func(i int) Vec { return Vec{m[0][i], m[1][i], m[2][i]} }
		pose.joints[j] = matrix{column(0), column(1), column(2), column(3)}
	}
	return pose
}

func (p *rigPose) position(v *rigVertex) (position Vec) {
	bound := v.position
	for i := range v.Morphs {
		bound = bound.plus(vecOf(v.Morphs[i].Position).times(p.Weights[v.Morphs[i].Slot]))
	}
	for _, influence := range v.Influences {
		joint := &p.joints[influence.Joint]
		position = position.plus(joint.vector(bound).plus(joint.origin).times(influence.Weight))
	}
	return position
}

// check compares one overall frame, and the time up to the next.
func (c *rigChecker) check(frame int) {
	clip := clipAt(c.timings, frame)
	timing := &c.timings[clip]
	next := min(frame+1, timing.FirstFrame+timing.Frames-1)
	timeOf := func(frame int) float64 {
		if frame == timing.FirstFrame+timing.Frames-1 {
			return timing.Start + timing.Duration // which float32 has rounded
		}
		return timing.Start + c.reader.Times[frame]
	}
	between := c.blends.motions[clip].between(timeOf(frame), timeOf(next))
	// A jump is stored a few microseconds before it happens, and holds from there on.
	time := between.from
	for len(between.pieces) > 0 && between.pieces[0].jump {
		time, between.pieces = between.pieces[0].end, between.pieces[1:]
	}
	errors := c.checkFrame(clip, frame, time, c.played(vat.RigCursor{Frame: frame, Next: next, Blend: between.mix(time)}))
	if between.to == between.from {
		return
	}
	between.cutInTheMiddle()
	search := c.blends.newSearch(clip, frame, between)
	search.played = func(mix float64) func(int) Vec {
		pose := c.played(vat.RigCursor{Frame: frame, Next: next, Blend: mix})
		return func(k int) Vec { return pose.position(&c.vertices[k]) }
	}
	search.bounds = &timing.Bounds
	search.run(errors, nil)
	c.blends.merge(clip, search)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total.bounds.merge(&search.outside)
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

// checkFrame returns the error of each position.
func (c *rigChecker) checkFrame(clip, frame int, time float64, played *rigPose) []Vec {
	check := &frameCheck{Subject: &c.Subject, index: frame, box: &c.timings[clip].Bounds, reached: emptyBox(), values: emptyBox()}
	check.pose = c.reference.At(c.Clips[clip], time)
	errors, allowed := make([]Vec, len(c.vertices)), c.Manifest.Rig.MaxError
	var want Vertex
	for p := range c.Scene.Parts {
		part := &c.Scene.Parts[p]
		for v := range part.Vertices {
			vertex := part.Offset + v
			check.pose.pose(&want, p, v)
			got := played.position(&c.vertices[vertex])
			errors[vertex] = got.minus(want.Position)
			if err := errors[vertex].length(); check.position.add(err, allowed) {
				check.position.consider(observation{err, allowed, frame, vertex, want.Position, got})
			}
			check.bounds.checkWithin(check.box, want.Position, 0, frame, vertex)
			if part.HasNormals || part.Tangents != nil {
				c.checkDirections(check, played, part, vertex, &want)
			}
		}
	}
	check.boneErr = c.skeleton.check(played, check.pose)
	if check.boneErr != nil {
		check.boneErr = fmt.Errorf("in frame %d of clip %q, %w", frame-c.timings[clip].FirstFrame, c.timings[clip].Name, check.boneErr)
	}
	c.finishFrame(check, clip)
	return errors
}

func (c *rigChecker) checkDirections(check *frameCheck, played *rigPose, part *scene.Part, vertex int, want *Vertex) {
	stored := &c.vertices[vertex]
	normal, tangent, morphErr := stored.normal, stored.tangent, normalisingError
	if c.Manifest.Options.Compact() {
		morphErr = compactDirectionErr
	}
	for i := range stored.Morphs {
		morph, weight := &stored.Morphs[i], played.Weights[stored.Morphs[i].Slot]
		normal, tangent = normal.plus(vecOf(morph.Normal).times(weight)), tangent.plus(vecOf(morph.Tangent).times(weight))
		morphErr += rigWeightStep * (math.Abs(weight) + vecOf(morph.Normal).length() + vecOf(morph.Tangent).length())
	}
	var skin transform
	for _, influence := range stored.Influences {
		joint, weight := &played.joints[influence.Joint], influence.Weight
		skin.x, skin.y, skin.z = skin.x.plus(joint.x.times(weight)), skin.y.plus(joint.y.times(weight)), skin.z.plus(joint.z.times(weight))
		skin.linearErr += rigTurnStep * weight * c.gains[influence.Joint]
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
		truth := &c.truths[clip]
		truth.gap, truth.gapSlack = c.endGap(clip)
		report.refute(checkLoop(&c.Manifest.Clips[clip], truth))
	}
	return report
}
