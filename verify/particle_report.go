package verify

import (
	"fmt"
	"strings"
	"sync"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// ParticleReport is the part of a Report that only particles have.
type ParticleReport struct {
	// Checks has each comparison that was made. In their locations the vertex is
	// the particle, and the warm-up counts as frame 0.
	Checks []ParticleCheck `json:"checks"`
	// Steps counts the single steps that were compared with the reference.
	Steps int64 `json:"steps"`
	// NearWall counts those that ended within their tolerance of the wall or an
	// end, so that either branch was accepted.
	NearWall int64 `json:"nearWall"`
	// Undirected counts those where the curl was within its error of zero, so
	// that any direction was accepted.
	Undirected int64 `json:"undirected"`
}

// ParticleCheck sums up one comparison.
type ParticleCheck struct {
	Name     string `json:"name"`
	Compared int64  `json:"compared"`
	Errors
}

// comparison indexes comparisons.
type comparison int

const (
	compareGuard comparison = iota
	compareStart
	compareStep
	compareLife
	compareSeam
	compareSlot
	comparePosition
	compareAge
	compareJump
	compareBounds
	compareCone
	compareTravel
	compareSize
	compareColor
	comparisonCount
)

// comparisons are in the order in which one failure causes another.
var comparisons = [comparisonCount]struct{ name, unit, subject string }{
	compareGuard:    {"guard", "", "the memory after the last particle"},
	compareStart:    {"start", "mm", "the starting position"},
	compareStep:     {"step", "mm", "the position after a step"},
	compareLife:     {"life", "", "the age in steps and the jump flag after a step"},
	compareSeam:     {"seam", "", "the last frame, which must repeat the first,"},
	compareSlot:     {"slot", "", "what the slot says of its point, as whether it is empty and whether it jumped,"},
	comparePosition: {"position", "mm", "the stored position"},
	compareAge:      {"age", "s", "the stored age"},
	compareJump:     {"jump", "", "the stored jump flag"},
	compareBounds:   {"bounds", "mm", "the clip's bounding box"},
	compareCone:     {"cone", "mm", "the position, which must be in the cone,"},
	compareTravel:   {"travel", "mm", "the distance from the previous frame or the place of birth"},
	compareSize:     {"size", "mm", "the stored width"},
	compareColor:    {"color", "of white", "the stored colour"},
}

// particleTallies is the findings of one goroutine.
type particleTallies struct {
	tallies              [comparisonCount]tally
	nearWall, undirected int64
	frame, particle      int // being compared
	reached              box
}

func (t *particleTallies) observe(what comparison, err, allowed float64, expected, got Vec) {
	if t.tallies[what].add(err, allowed) {
		t.tallies[what].consider(observation{err, allowed, t.frame, t.particle, expected, got})
	}
}

func (t *particleTallies) compare(what comparison, expected, got Vec, allowed float64) {
	t.observe(what, got.minus(expected).length(), allowed, expected, got)
}

// noteDoubts counts what made a step's check lenient.
func (t *particleTallies) noteDoubts(found *outcomes) {
	if found.count > 1 {
		t.nearWall++
	}
	if found.undirected {
		t.undirected++
	}
}

// checkBounds holds a position against a clip's box.
func (t *particleTallies) checkBounds(box *vat.Bounds, p Vec, allowed float64) {
	t.reached.add(p)
	t.compare(compareBounds, p.clampedTo(box), p, allowed)
}

func flagValue(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

// particleFindings gathers the tallies of many goroutines.
type particleFindings struct {
	mu    sync.Mutex
	total particleTallies
}

func newParticleFindings() *particleFindings {
	return &particleFindings{total: particleTallies{reached: emptyBox()}}
}

// checkMeasures checks the bounds and the range against every position of every
// frame, each of which is known to within slack.
func (f *particleFindings) checkMeasures(m *vat.Manifest, slack float64) []error {
	f.mu.Lock()
	defer f.mu.Unlock()
	reached := f.total.reached
	reached.slack = slack
	return []error{checkBounds(&m.Clips[0], &reached), checkRange(m, &reached, 0)}
}

// gather runs one batch of comparisons within a frame.
func (f *particleFindings) gather(frame int, compare func(*particleTallies)) {
	batch := particleTallies{frame: frame, reached: emptyBox()}
	compare(&batch)
	f.mu.Lock()
	defer f.mu.Unlock()
	for what := range batch.tallies {
		f.total.tallies[what].merge(&batch.tallies[what])
	}
	f.total.reached.merge(&batch.reached)
	f.total.nearWall += batch.nearWall
	f.total.undirected += batch.undirected
}

func (f *particleFindings) report(clip string, checked, total int64, scope string) *Report {
	f.mu.Lock()
	defer f.mu.Unlock()
	particles := &ParticleReport{Steps: f.total.tallies[compareStep].count, NearWall: f.total.nearWall, Undirected: f.total.undirected}
	report := &Report{Scope: scope, Checked: checked, Total: total, Share: float64(checked) / float64(total), Particles: particles}
	locate := func(frame, particle int) Location { return Location{Clip: clip, Frame: frame, Vertex: particle} }
	for what, about := range comparisons {
		convert := func(v float64) float64 { return v }
		if about.unit == "mm" {
			convert = toMillimetres
		}
		found := &f.total.tallies[what]
		errors := found.summary(about.unit, convert, locate)
		if errors == nil {
			continue
		}
		particles.Checks = append(particles.Checks, ParticleCheck{about.name, found.count, *errors})
		if report.Failures += errors.Failures; comparison(what) == comparePosition {
			report.Position = errors
		}
	}
	report.Passed = report.Failures == 0
	return report
}

// err describes the first comparison that failed.
func (r *ParticleReport) err(failures int64) error {
	for _, about := range comparisons {
		for _, c := range r.Checks {
			if c.Name == about.name && c.Failures > 0 {
				return fault.Check.Errorf("check failed for %d values: at frame %d, particle %d, %s is off by %s where %.4g is allowed; expected %s, got %s",
					failures, c.Frame, c.Vertex, about.subject, strings.TrimSpace(fmt.Sprintf("%.4g %s", c.Worst, c.Unit)), c.Allowed, withBits(c.Expected), withBits(c.Got))
			}
		}
	}
	return fault.Check.Errorf("check failed for %d values", failures)
}
