package verify

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// Subject is a mesh bake and its source.
type Subject struct {
	Scene    *scene.Scene
	Manifest *vat.Manifest
	// Clips has, for each clip of the manifest, its index in the scene.
	Clips []int
	Mesh  Mesh
}

// Checker compares decoded frames with the reference. Frames may arrive in any
// order and from many goroutines, each of them once.
type Checker struct {
	Subject
	reference *Reference
	sample    runSample
	extremes  []partVertex
	// timings are the manifest's clips, at the times that the source gives them.
	timings []vat.Clip
	blends  *blendMeter
	bones   []boneUse
	shifts  []Vec // see bindShifts

	mu                sync.Mutex
	total             frameTallies
	truths            []clipTruth
	values            box // that the texture with the range holds
	claimErr, boneErr error
}

// clipTruth is what the check has found of one clip.
type clipTruth struct {
	worst         float64
	bounds        box
	gap, gapSlack float64 // between its ends
	endsSeen      bool
}

type frameTallies struct{ position, normal, tangent, spare, bounds tally }

// NewChecker prepares a check of the given coverage, which is not Off.
func NewChecker(subject Subject, coverage Coverage) *Checker {
	c := &Checker{
		Subject: subject, reference: NewReference(subject.Scene), extremes: extremeVertices(subject.Scene),
		sample:  newRunSample(coverage, subject.Scene.Vertices(), subject.Manifest.Frames()),
		timings: slices.Clone(subject.Manifest.Clips), values: emptyBox(),
	}
	for i, clip := range subject.Clips {
		c.timings[i].Start, c.timings[i].Duration = subject.Scene.Clips[clip].Start, subject.Scene.Clips[clip].Duration
		c.truths = append(c.truths, clipTruth{bounds: emptyBox()})
	}
	if c.blends = newBlendMeter(c, c.extremes); c.sample.isFull() {
		c.blends.vertices = allVertices(subject.Scene)
	}
	if subject.Manifest.Textures.Bone != nil {
		c.bones, c.shifts = subject.boneUses(), c.bindShifts()
	}
	return c
}

// NewBlendChecker is NewChecker with full coverage.
func NewBlendChecker(subject Subject) *Checker { return NewChecker(subject, Full) }

// Check compares one overall frame.
func (c *Checker) Check(index int, frame *vat.Frame) {
	check, clip := c.startFrame(index)
	check.frame, check.player = frame, newPlayback(c.Manifest, &c.Mesh, c.shifts, frame)
	decoded := c.blends.buffer()
	for first, end := range c.sample.in(index) {
		for vertex, part := first, c.partOf(first); vertex < end; vertex++ {
			for p := &c.Scene.Parts[part]; vertex >= p.Offset+p.Vertices; p = &c.Scene.Parts[part] {
				part++
			}
			if position, err := check.vertex(part, vertex); c.sample.isFull() {
				decoded.positions[vertex], decoded.errors[vertex] = position, err
			}
		}
	}
	if !c.sample.isFull() {
		for k, at := range c.extremes {
			position, _ := check.player.position(c.Scene.Parts[at.part].Offset + int(at.vertex))
			decoded.positions[k], decoded.errors[k] = position, position.minus(check.pose.Position(int(at.part), int(at.vertex)))
		}
	}
	check.checkBones(c.bones)
	c.blends.add(clip, index, decoded)
	c.finishFrame(check, clip)
}

func (c *Checker) startFrame(index int) (check *frameCheck, clip int) {
	clip = clipAt(c.timings, index)
	timing := &c.timings[clip]
	check = &frameCheck{
		Subject: &c.Subject, index: index, box: &timing.Bounds, reached: emptyBox(), values: emptyBox(),
		pose: c.reference.At(c.Clips[clip], frameTime(timing, index-timing.FirstFrame)),
	}
	check.relative = c.Manifest.Textures.Position != nil && c.Manifest.Textures.Position.IsRelative()
	if index == timing.FirstFrame { // no other call writes these
		c.truths[clip].gap, c.truths[clip].gapSlack = c.endGap(clip)
		c.truths[clip].endsSeen = true
	}
	return check, clip
}

func (c *Checker) finishFrame(check *frameCheck, clip int) {
	if c.Manifest.Textures.Bone != nil {
		check.values.addTranslations(check.pose)
	} else if check.values.slack = check.reached.slack + packingError*(check.reached.low.taxicab()+check.reached.high.taxicab()); !check.relative {
		check.values = check.reached
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total.position.merge(&check.position)
	c.total.normal.merge(&check.normal)
	c.total.tangent.merge(&check.tangent)
	c.total.spare.merge(&check.spare)
	c.total.bounds.merge(&check.bounds)
	c.truths[clip].worst = max(c.truths[clip].worst, check.position.worst.err)
	c.truths[clip].bounds.merge(&check.reached)
	c.values.merge(&check.values)
	c.boneErr = cmp.Or(c.boneErr, check.boneErr)
}

func (s *Subject) partOf(vertex int) int {
	return sort.Search(len(s.Scene.Parts), func(i int) bool { return s.Scene.Parts[i].Offset > vertex }) - 1
}

func (s *Subject) locate(frame, vertex int) Location {
	clip := &s.Manifest.Clips[clipAt(s.Manifest.Clips, frame)]
	return Location{Clip: clip.Name, Frame: frame - clip.FirstFrame, Vertex: vertex, Part: s.partOf(vertex)}
}

// Report sums up the frames checked so far.
func (c *Checker) Report() *Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &c.total
	report := &Report{
		Scope:    "decoded texels against the float64 reference",
		Checked:  t.position.count,
		Total:    int64(c.Scene.Vertices()) * int64(c.Manifest.Frames()),
		Failures: t.position.failures + t.normal.failures + t.tangent.failures + t.spare.failures + t.bounds.failures,
		Position: t.position.summary("mm", toMillimetres, c.locate),
		Normal:   t.normal.summary("degrees", chordToDegrees, c.locate),
		Tangent:  t.tangent.summary("degrees", chordToDegrees, c.locate),
		Spare:    t.spare.summary("", math.Abs, c.locate),
		Bounds:   t.bounds.summary("mm", toMillimetres, c.locate),
	}
	report.Passed = report.Failures == 0
	report.Share = float64(report.Checked) / float64(report.Total)
	for _, truth := range c.truths {
		report.ClipWorstMM = append(report.ClipWorstMM, Number(toMillimetres(truth.worst)))
	}
	report.Blend, report.ClipBlendMM = c.blends.report()
	report.refute(c.claimErr, c.boneErr)
	if c.Manifest.Rig == nil {
		report.refute(c.checkMeasures(report.Checked == report.Total, c.budgetMargin())...)
	}
	return report
}

// budgetMargin is how far a range may reach past the stored frames. A budget
// takes it from other moments too, which lie within the blends' error of them.
func (c *Checker) budgetMargin() float64 {
	if !hasBudget(c.Manifest) {
		return 0
	}
	found := &c.blends.found
	if c.Manifest.Textures.Bone != nil {
		between := found.translations
		between.merge(&c.values)
		return c.values.beyond(&between) + between.diagonal()/2 + c.values.slack
	}
	return 2*(found.worst.err+found.farthestJump.err) + c.total.position.worst.err
}

// checkMeasures checks what the first pass found. Bounds and range are known
// only if every vertex of every frame was seen.
func (c *Checker) checkMeasures(sawAll bool, margin float64) (wrong []error) {
	for i := range c.truths {
		if clip, truth := &c.Manifest.Clips[i], &c.truths[i]; truth.endsSeen {
			wrong = append(wrong, checkLoop(clip, truth))
		}
		if sawAll {
			wrong = append(wrong, checkBounds(&c.Manifest.Clips[i], &c.truths[i].bounds))
		}
	}
	if sawAll {
		wrong = append(wrong, checkRange(c.Manifest, &c.values, margin))
	}
	return wrong
}
