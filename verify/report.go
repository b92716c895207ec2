package verify

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/vatbake/vatbake/fault"
)

// millimetres in one unit, taking units as metres.
const millimetres = 1000

// Report is the outcome of comparing a bake with the reference.
type Report struct {
	Passed bool `json:"passed"`
	// Scope says in words what was compared.
	Scope    string  `json:"scope"`
	Checked  int64   `json:"checked"` // vertex-frames
	Total    int64   `json:"total"`
	Share    float64 `json:"share"`
	Failures int64   `json:"failures"` // values outside their tolerance

	Position *Errors `json:"position,omitempty"`
	Normal   *Errors `json:"normal,omitempty"`
	Tangent  *Errors `json:"tangent,omitempty"`
	Spare    *Errors `json:"spare,omitempty"`
	// Bounds is set only if a vertex lies outside its clip's stored bounds.
	Bounds *Errors `json:"bounds,omitempty"`
	// ClipWorstMM has the worst position error of each clip on its frames, and
	// ClipBlendMM that between them.
	ClipWorstMM []Number `json:"clipWorstMm,omitempty"`
	ClipBlendMM []Number `json:"clipBlendMm,omitempty"`
	Blend       *Blend   `json:"blend,omitempty"`
	// Wrong lists what the bake claims, beside its texels, that is not so.
	Wrong []string `json:"wrong,omitempty"`
	// Particles is set for particles, which are counted as vertices.
	Particles *ParticleReport `json:"particles,omitempty"`
}

// Errors sums up one quantity. Worst is the largest error; if any value failed,
// it is the one that most exceeds what was allowed for it.
type Errors struct {
	Unit     string `json:"unit"` // mm, degrees, or empty
	Worst    Number `json:"worst"`
	RMS      Number `json:"rms"`
	Allowed  Number `json:"allowed"` // for the worst value
	Failures int64  `json:"failures"`
	// Undefined counts directions that a zero scale leaves without a right answer.
	Undefined int64 `json:"undefined,omitempty"`
	Location
	Expected [3]Number `json:"expected"`
	Got      [3]Number `json:"got"`
}

// Location names one vertex in one frame.
type Location struct {
	Clip   string `json:"clip"`
	Frame  int    `json:"frame"`  // within the clip
	Vertex int    `json:"vertex"` // counted through all parts
	Part   int    `json:"part"`   // index into the manifest's parts
}

func (l Location) String() string {
	return fmt.Sprintf("clip %q, frame %d, vertex %d", l.Clip, l.Frame, l.Vertex)
}

// Blend tells how far a player's blend of two frames is from the true
// motion. It fails a check only by exceeding the bake's own budget.
type Blend struct {
	WorstMM Number  `json:"worstMm"`
	Time    float64 `json:"time"` // in the source; the frame is the one before
	Location
	// Jumps counts the intervals in which vertices were excused as far as they jump.
	Jumps        int   `json:"jumps"`
	FarthestJump *Jump `json:"farthestJump,omitempty"`
}

// Jump is a vertex that the source moves in no time, and a player over a frame.
type Jump struct {
	MM   Number  `json:"mm"`
	Time float64 `json:"time"`
	Location
}

// Number is a float64 that JSON can hold even when it is not finite: then it is
// the string "NaN", "+Inf" or "-Inf".
type Number float64

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if f := float64(n); math.IsNaN(f) || math.IsInf(f, 0) {
		return json.Marshal(fmt.Sprint(f))
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(data []byte) error {
	text := string(data)
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	f, err := strconv.ParseFloat(text, 64)
	*n = Number(f)
	return err
}

// refute records the claims that were found wrong.
func (r *Report) refute(errs ...error) {
	const mostListed = 10
	for _, err := range errs {
		if err != nil && len(r.Wrong) < mostListed {
			r.Passed, r.Wrong = false, append(r.Wrong, err.Error())
		}
	}
}

// Err returns nil for a passed check, and otherwise describes the worst failure.
func (r *Report) Err() error {
	if r.Passed {
		return nil
	}
	if r.Failures == 0 && len(r.Wrong) > 0 {
		return fault.Check.Errorf("check failed: %s", r.Wrong[0])
	}
	if r.Particles != nil {
		return r.Particles.err(r.Failures)
	}
	names := []string{"position", "normal", "tangent", "spare value", "clip's bounding box"}
	for i, e := range []*Errors{r.Position, r.Normal, r.Tangent, r.Spare, r.Bounds} {
		if e != nil && e.Failures > 0 {
			return fault.Check.Errorf("check failed for %d values: at %s, the %s is off by %.4g %s where %.4g is allowed; expected %s, got %s",
				r.Failures, e.Location, names[i], e.Worst, e.Unit, e.Allowed, withBits(e.Expected), withBits(e.Got))
		}
	}
	return fault.Check.Errorf("check failed for %d values", r.Failures)
}

func withBits(v [3]Number) string {
	bits := func(i int) uint32 { return math.Float32bits(float32(v[i])) }
	return fmt.Sprintf("(%.7g, %.7g, %.7g) [float bits %08x %08x %08x]", v[0], v[1], v[2], bits(0), bits(1), bits(2))
}
