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
	extremes  func() []partVertex
	// timings are the manifest's clips, at the times that the source gives them.
	timings  []vat.Clip
	motions  []*Motion
	batches  []batch
	relative bool
	bones    []boneUse
	shifts   []Vec // see bindShifts
	rig      *rigChecker
	// edges has a copy of the frame at the end of a run, until its neighbour comes. The
	// key is the later of the two.
	edges sync.Map

	mu                sync.Mutex
	total             frameTallies
	found             blendFindings
	truths            []clipTruth
	values            box // that the texture with the range holds
	claimErr, boneErr error
}

// clipTruth is what the check has found of one clip.
type clipTruth struct {
	worst, blend  float64 // on and between frames
	bounds        box
	gap, gapSlack float64 // between its ends
	endsSeen      bool
}

type frameTallies struct{ position, normal, tangent, spare, bounds tally }

// NewChecker prepares a check. Every coverage but Off is one of all vertices in all frames.
func NewChecker(subject Subject, _ Coverage) *Checker {
	c := newChecker(subject)
	if subject.Manifest.Textures.Bone != nil {
		c.bones, c.shifts = subject.boneUses(), c.bindShifts()
	}
	c.batches = c.newBatches()
	return c
}

// newChecker returns one without batches.
func newChecker(subject Subject) *Checker {
	c := &Checker{Subject: subject, timings: slices.Clone(subject.Manifest.Clips), values: emptyBox()}
	if subject.Manifest.Textures.Bone != nil {
		c.reference = NewReference(subject.Scene) // its range covers every joint
	} else {
		c.reference = newReference(subject.Scene, usedJoints(subject.Scene))
	}
	c.extremes = sync.OnceValue(func() []partVertex { return extremeVertices(subject.Scene) })
	c.relative, c.found.translations = c.Manifest.Textures.Position != nil && c.Manifest.Textures.Position.IsRelative(), emptyBox()
	for i, clip := range subject.Clips {
		c.timings[i].Start, c.timings[i].Duration = subject.Scene.Clips[clip].Start, subject.Scene.Clips[clip].Duration
		c.truths, c.motions = append(c.truths, clipTruth{bounds: emptyBox()}), append(c.motions, NewMotion(&c.reference.clips[clip]))
	}
	return c
}

// NewBlendChecker is NewChecker with full coverage.
func NewBlendChecker(subject Subject) *Checker { return NewChecker(subject, Full) }

// Check compares one overall frame. CheckRun is faster.
func (c *Checker) Check(index int, frame *vat.Frame) { c.CheckRun(index, []*vat.Frame{frame}) }

// CheckRun compares consecutive frames, from an overall frame on. It does not keep them.
func (c *Checker) CheckRun(first int, frames []*vat.Frame) {
	last := first + len(frames) - 1
	before, after := c.meet(first, frames[0]), c.meet(last+1, frames[len(frames)-1])
	var players []*playback
	for _, frame := range slices.Concat(before, frames, after) {
		players = append(players, c.newPlayback(first-len(before)+len(players), frame))
	}
	c.scanFrames(first-len(before), last+len(after), first, last, players)
}

// meet returns the frame on the other side of the start of an overall frame, if it is
// in the same clip and has come already. Otherwise it leaves its own for that one.
func (c *Checker) meet(edge int, own *vat.Frame) []*vat.Frame {
	if clip := clipAt(c.timings, edge); clip == len(c.timings) || c.timings[clip].FirstFrame == edge {
		return nil
	}
	other, met := c.edges.Load(edge)
	if !met {
		other, met = c.edges.LoadOrStore(edge, own.Clone())
	}
	if !met {
		return nil
	}
	c.edges.Delete(edge)
	return []*vat.Frame{other.(*vat.Frame)}
}

func (c *Checker) startFrame(index int, at *instant) *frameCheck {
	clip := clipAt(c.timings, index)
	if index == c.timings[clip].FirstFrame { // no other call writes these
		c.truths[clip].gap, c.truths[clip].gapSlack = c.endGap(clip)
		c.truths[clip].endsSeen = true
	}
	return &frameCheck{
		Subject: &c.Subject, clip: clip, index: index, box: &c.timings[clip].Bounds, pose: at.truth, player: at.from, rig: at.rig,
		reached: emptyBox(), values: emptyBox(), relative: c.relative,
	}
}

func (c *Checker) finishFrame(check *frameCheck) {
	c.tallyPassed(check)
	clip, boneErr := check.clip, error(nil)
	if check.rig != nil {
		boneErr = c.rig.skeleton.check(check)
	} else if check.player != nil {
		boneErr = check.checkBones(c.bones)
	}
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
	c.boneErr = cmp.Or(c.boneErr, boneErr)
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
		report.ClipBlendMM = append(report.ClipBlendMM, Number(toMillimetres(truth.blend)))
	}
	report.Blend = c.blendReport()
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
	found := &c.found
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
