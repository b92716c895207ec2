package verify

import (
	"context"
	"math"
	"path/filepath"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// storedFlow checks stored particles, whose float32 state is gone: it has only
// the decoded frames, each within its encoding's step of that state.
type storedFlow struct {
	*Flow
	bake     *vat.Bake
	encoding float64    // how far a decoded position may be from the state
	ages     []ageRange // of each particle, as of the last frame checked
	findings *particleFindings
}

func storedParticles(ctx context.Context, bake *vat.Bake, options StoredOptions) (*Report, error) {
	if bake.OfPoints() {
		return storedPoints(ctx, bake, options)
	}
	if err := checkParticleManifest(&bake.Manifest, requestOf(&bake.Manifest)); err != nil {
		return nil, err
	}
	if err := checkCards(&bake.Manifest, filepath.Join(bake.Dir, bake.Mesh)); err != nil {
		return nil, err
	}
	s := &storedFlow{Flow: NewFlow(bake.Options.ParticleOptions), findings: newParticleFindings(), bake: bake, encoding: PositionStep(bake.Textures.Position)}
	s.ages = make([]ageRange, bake.Elements)
	frameDone := options.frameCounter(bake.Elements, bake.Frames())
	var first, previous *vat.Frame
	var cloudErr error
	err := framesInOrder(bake, func(index int, frame *vat.Frame) error {
		if index == 0 && s.options.Loop {
			first = frame
		}
		defer frameDone()
		before := previous
		previous = frame
		err := inTasks(ctx, bake.Elements, func(from, end int) {
			s.findings.gather(index, func(t *particleTallies) {
				for t.particle = from; t.particle < end; t.particle++ {
					s.check(t, first, before, frame)
				}
			})
		})
		if ply := s.options.PLY; err == nil && ply != nil && *ply == index {
			cloudErr = s.checkPointCloud(frame)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	total := int64(bake.Elements) * int64(bake.Frames())
	report := s.findings.report(bake.Clips[0].Name, total, total, s.scope())
	report.refute(s.findings.checkMeasures(&bake.Manifest, s.encoding)...)
	if report.Passed && cloudErr != nil { // wrong textures are no evidence against the point cloud
		return nil, cloudErr
	}
	return report, nil
}

func checkParticleManifest(m *vat.Manifest, request *vat.Options) error {
	o, clip, fps := m.Options.ParticleOptions, &m.Clips[0], float64(m.Options.FPS)
	if o == nil {
		return fault.Input.Errorf("its options do not have the parameters of the simulation")
	}
	if err := o.Validate(); err != nil {
		return fault.Input.Errorf("its options cannot be simulated: %w", err)
	}
	maxAge := (&flowOptions{*o}).MaxAgeSteps() / (fps * float64(o.Substeps))
	switch {
	case o.Count != m.Elements || len(m.Clips) != 1 || o.Frames != clip.Frames || o.Loop != clip.Loop:
		return fault.Check.Errorf("its options ask for one clip of %d particles and %d frames with loop %t, and it has %d of %d and %d with loop %t",
			o.Count, o.Frames, o.Loop, len(m.Clips), m.Elements, m.Frames(), clip.Loop)
	case !(fps > 0) || math.Abs(clip.Duration*fps-float64(o.Frames-1)) > ulp*float64(o.Frames):
		return fault.Check.Errorf("%d frames at %g a second do not last the clip's %g s", o.Frames, fps, clip.Duration)
	case !(math.Abs(m.MaxAge-maxAge) <= ulp*maxAge):
		return fault.Check.Errorf("its maxAge is %g s, and its options give %g s", m.MaxAge, maxAge)
	case clip.Name != string(vat.KindParticles) || clip.Start != 0 || clip.Index != -1:
		return fault.Check.Errorf("its clip is %q, animation %d from %g s, and a simulation's is %q, animation -1 from 0 s", clip.Name, clip.Index, clip.Start, m.Kind)
	case m.Mesh == "" && m.Elements <= schema.MostCards:
		return fault.Check.Errorf("it has no mesh, and %d particles get one of cards", m.Elements)
	}
	return fault.Check.Wrap(checkOptions(m, request))
}

// framesInOrder visits frames one at a time. The visitor may keep them.
func framesInOrder(bake *vat.Bake, visit func(index int, frame *vat.Frame) error) error {
	for page := range bake.Layout.Pages(bake.Frames()) {
		if err := framesOfPage(bake, page, visit); err != nil {
			return err
		}
	}
	return nil
}

// storedParticle is one particle, decoded.
type storedParticle struct {
	position Vec
	age      float64 // seconds
	jumped   bool
}

func (s *storedFlow) decode(frame *vat.Frame, n int) storedParticle {
	column, row := cellOf(s.bake.Layout, n)
	share, jumped := frame.Age(column, row)
	return storedParticle{vecOf(frame.Position(column, row)), share * s.bake.MaxAge, jumped}
}

// check makes every comparison for one particle in one frame. first is nil
// without a loop, and previous in frame 0.
func (s *storedFlow) check(t *particleTallies, first, previous, frame *vat.Frame) {
	o, now := &s.options, s.decode(frame, t.particle)
	t.checkBounds(&s.bake.Clips[0].Bounds, now.position, s.encoding)
	s.checkAge(t, now)
	if o.StepsBefore(t.frame) == 0 {
		t.compare(compareStart, s.startPosition(t.particle), now.position, s.placing+s.encoding)
	} else if p := now.position; o.Shape == vat.ShapeCone {
		t.observe(compareCone, max(0, -p.X, p.X-o.Length, s.beyondWall(p)), s.placing+s.encoding, p, p)
	}
	if first != nil && t.frame == o.Frames-1 {
		start := s.decode(first, t.particle)
		t.observe(compareSeam, flagValue(start != now), 0, start.position, now.position)
	}
	if previous == nil {
		return
	}
	if before := s.decode(previous, t.particle); o.Substeps == 1 {
		s.checkStep(t, before, now)
	} else {
		s.checkTravel(t, before, now)
	}
}

// aged returns the age of a particle that has lived through one more frame.
func (s *storedFlow) aged(before storedParticle) float64 {
	return min(before.age+1/float64(s.bake.Options.FPS), s.bake.MaxAge)
}

// checkStep has the reference repeat the one step between two frames.
func (s *storedFlow) checkStep(t *particleTallies, before, now storedParticle) {
	var found outcomes
	s.outcomes(&found, t.particle, s.options.StepsBefore(t.frame-1), before.position, s.encoding)
	t.noteDoubts(&found)
	ageAfter := func(end *outcome) float64 { return flagValue(!end.reborn) * s.aged(before) }
	ageErr := 2 * ageStep * s.bake.MaxAge
	for i := range found.count {
		found.list[i].allowed += s.encoding
	}
	best, _ := found.nearest(now.position, func(end *outcome) bool {
		return end.jumped == now.jumped && math.Abs(ageAfter(end)-now.age) <= ageErr
	})
	t.compare(compareStep, best.position, now.position, best.allowed)
	t.compare(compareAge, Vec{X: ageAfter(best)}, Vec{X: now.age}, ageErr)
	t.compare(compareJump, Vec{X: flagValue(best.jumped)}, Vec{X: flagValue(now.jumped)}, 0)
}

// checkTravel checks what holds whichever way the substeps between two frames went.
func (s *storedFlow) checkTravel(t *particleTallies, before, now storedParticle) {
	o := &s.options
	stride := o.Step + math.Abs(o.Drift)
	reach := float64(o.Substeps)*(stride+moveError*(now.position.length()+float64(o.Substeps)*stride)+s.placing) + 2*s.encoding
	lived := math.Abs(now.age-s.aged(before)) <= 2*ageStep*s.bake.MaxAge
	switch {
	case !now.jumped:
		if s.travelIsBounded(t.frame) {
			t.compare(compareTravel, before.position, now.position, reach)
		}
	case s.mayScatter() && lived: // a scatter may go any distance
	default: // reborn since the previous frame
		born := Vec{Y: now.position.Y, Z: now.position.Z}
		if o.Shape == vat.ShapeNone {
			born = s.startPosition(t.particle)
		}
		t.compare(compareTravel, born, now.position, reach)
	}
}

// travelIsBounded is false for the one frame in which the wall may pull a
// particle any distance: the first after a grid that is wider than the inlet.
func (s *storedFlow) travelIsBounded(frame int) bool {
	o := &s.options
	return o.Shape == vat.ShapeNone || o.StepsBefore(frame-1) > 0 || o.GridRadius() <= o.InletRadius
}

func (s *storedFlow) scope() string {
	o, checked := &s.options, []string{"checksums", "the manifest"}
	for _, part := range []struct {
		applies bool
		words   string
	}{
		{s.bake.Mesh != "", "the cards"},
		{o.PLY != nil, "the point cloud"},
		{true, "bounds"},
		{o.StepsBefore(0) == 0, "starting positions"},
		{o.Shape == vat.ShapeCone && o.StepsBefore(o.Frames-1) > 0, "that particles stay in the cone"},
		{o.Loop, "that the loop closes"},
		{true, "ages"},
		{o.Frames > 1 && o.Substeps == 1, "each step between stored frames against the float64 reference, as closely as " +
			string(s.bake.Textures.Position.Encoding) + " positions allow"},
		{o.Frames > 1 && o.Substeps > 1, "the distance moved in each frame; not the steps themselves, since substeps are not stored"},
	} {
		if part.applies {
			checked = append(checked, part.words)
		}
	}
	return strings.Join(checked, ", ")
}

// ageRange is the ages, in steps, that fit all frames so far. One stored byte can
// span many frames, so two frames alone would not show an age that stands still.
type ageRange struct{ low, high int32 }

var noAge = ageRange{math.MaxInt32, -1}

func (r ageRange) empty() bool { return r.low > r.high }

func (r ageRange) within(other ageRange) ageRange {
	return ageRange{max(r.low, other.low), min(r.high, other.high)}
}

func (s *storedFlow) mayScatter() bool {
	return s.options.Shape == vat.ShapeCone && s.options.Wall == vat.WallScatter
}

func (s *storedFlow) stepSeconds() float64 { return s.bake.MaxAge / s.options.MaxAgeSteps() }

// oldest returns a particle's age if it never left the cone.
func (s *storedFlow) oldest(n, frame int) int32 {
	steps, period := s.options.StepsBefore(frame), s.options.Period()
	if period == 0 {
		return int32(steps)
	}
	phase := int(s.randomBits(n, atStart, drawPhase) % uint32(period))
	return int32((steps - 1 - phase) % period)
}

// possibleAges returns the ages of a particle that lived through the frame, and
// of one reborn in it. Either may be empty, but not both.
func (s *storedFlow) possibleAges(n, frame int, jumped bool) [2]ageRange {
	oldest, substeps := s.oldest(n, frame), int32(s.options.Substeps)
	if s.options.Shape == vat.ShapeNone {
		return [2]ageRange{{oldest, oldest}, noAge}
	}
	lived, reborn := ageRange{0, oldest}, ageRange{0, min(substeps-1, oldest)}
	if frame > 0 {
		lived = ageRange{s.ages[n].low + substeps, s.ages[n].high + substeps}.within(lived)
	}
	switch {
	case lived.empty() || jumped && !s.mayScatter():
		lived = noAge
	case !jumped:
		reborn = noAge
	}
	return [2]ageRange{lived, reborn}
}

// checkAge holds a stored age against the nearest possible one, and narrows the range.
func (s *storedFlow) checkAge(t *particleTallies, now storedParticle) {
	full, oldest := s.options.MaxAgeSteps(), s.oldest(t.particle, t.frame)
	stored, slack := now.age/s.bake.MaxAge*full, ageStep*full
	shown := ageRange{int32(math.Ceil(stored - slack)), int32(math.Floor(stored + slack))}
	if stored+slack >= full {
		shown.high = oldest
	}
	nearest, fitting := math.Inf(1), noAge
	for _, possible := range s.possibleAges(t.particle, t.frame, now.jumped) {
		if possible.empty() {
			continue
		}
		age := min(max(math.Round(stored), float64(possible.low)), float64(possible.high), full)
		if math.Abs(age-stored) < math.Abs(nearest-stored) {
			nearest = age
		}
		if both := possible.within(shown); !both.empty() {
			fitting = ageRange{min(fitting.low, both.low), max(fitting.high, both.high)}
		}
	}
	if fitting.empty() { // start afresh, so that one wrong byte does not fail every later frame
		fitting = ageRange{0, oldest}
	}
	s.ages[t.particle] = fitting
	t.compare(compareAge, Vec{X: nearest / full * s.bake.MaxAge}, Vec{X: now.age}, ageStep*s.bake.MaxAge)
}
