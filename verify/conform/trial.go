package conform

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
)

// maxFailures is how many wrong values a result shows in full.
const maxFailures = 3

// trial is one case in progress on one device.
type trial struct {
	ctx    context.Context
	device device
	random *rand.Rand
	result Result
	// scratch is where folders are made. They are removed after the case.
	scratch string
	folders []string
	// choices holds, for each question, the answers that fit all evidence so far.
	choices map[string][]string
}

// skipError ends a case that the adapter is not required to run.
type skipError struct{ reason string }

func (s skipError) Error() string { return s.reason }

func skipf(format string, args ...any) error { return skipError{fmt.Sprintf(format, args...)} }

// runCase returns the case's result, and any error that cut it short. Its inputs
// depend only on the seed and its id, not on which other cases run.
func runCase(ctx context.Context, d device, c testCase, seed uint64, scratch string) (Result, error) {
	name := fnv.New64a()
	name.Write([]byte(c.ID))
	t := &trial{
		ctx: ctx, device: d, scratch: scratch, random: rand.New(rand.NewPCG(seed, name.Sum64())),
		result: Result{ID: c.ID, Rule: c.Rule}, choices: map[string][]string{},
	}
	start := time.Now()
	var err error
	for _, s := range c.steps {
		if err = s.run(t); err != nil {
			break
		}
	}
	for _, folder := range t.folders {
		_ = os.RemoveAll(folder) // Run removes what is left
	}
	t.result.Seconds = secondsSince(start)
	t.result.Choices = t.settleChoices()
	return t.conclude(err)
}

func secondsSince(start time.Time) float64 {
	return float64(time.Since(start).Milliseconds()) / 1000
}

func (t *trial) conclude(err error) (Result, error) {
	r := t.result
	if errors.As(err, new(skipError)) {
		r.Verdict, r.Reason, err = Skip, err.Error(), nil
	}
	switch {
	case err != nil:
		r.Verdict, r.Reason = Fail, err.Error()
	case r.Wrong > 0:
		r.Verdict, r.Reason = Fail, fmt.Sprintf("%d wrong values in %d checks", r.Wrong, r.Checked)
	case r.Verdict == Skip:
	case r.Checked == 0:
		r.Verdict, r.Reason = Fail, "no value was checked"
	default:
		r.Verdict = Pass
	}
	return r, err
}

// judge checks one value and reports whether it is permitted. On a failure it
// asks describe for the subject and the input.
func (t *trial) judge(s scalar, bits uint32, allowed accept.Set, describe func() Failure) bool {
	if !allowed.Defined() {
		t.result.Undefined++
		return true
	}
	t.result.Checked++
	got := s.decode(bits)
	if allowed.Contains(got) {
		return true
	}
	t.measure(s.grid, got, allowed.Exact)
	var failure Failure
	if len(t.result.Failures) < maxFailures { // describing thousands more would be wasted
		failure = describe()
		failure.Result, failure.Bits = s.text(got), s.hex(bits)
		failure.Allowed = allowed.Describe(func(x float64) string { return s.text(x) + " (" + s.hex(s.encode(x)) + ")" })
	}
	t.fail(1, failure)
	return false
}

// fail counts wrong values, of which failure is an example.
func (t *trial) fail(count int, failure Failure) {
	t.result.Wrong += count
	if len(t.result.Failures) < maxFailures && !slices.Contains(t.result.Failures, failure) {
		t.result.Failures = append(t.result.Failures, failure)
	}
}

// measure records an error in ULP, where that unit has a meaning.
func (t *trial) measure(grid accept.Grid, got, exact float64) {
	if math.Abs(exact) >= grid.MinNormal {
		t.recordULP(math.Abs(got-exact) / grid.ULP(exact))
	}
}

// recordULP passes over NaN and infinity, which JSON cannot hold.
func (t *trial) recordULP(distance float64) {
	const hundredths = 100
	if distance = math.Round(distance*hundredths) / hundredths; distance > t.result.WorstULP && !math.IsInf(distance, 0) {
		t.result.WorstULP = distance
	}
}

// expectWords requires each word of the named buffer to be exactly as wanted.
func (t *trial) expectWords(name, input string, got, want []uint32) {
	for i := range want {
		t.judge(u32.scalar, got[i], accept.OneOf(float64(want[i])), func() Failure {
			return Failure{Subject: fmt.Sprintf("%s[%d]", name, i), Input: input}
		})
	}
}

// expectJob runs a job, and is expectWords for the first resource that it reads.
func (t *trial) expectJob(j job, name, input string, want []uint32) error {
	got, err := t.device.execute(t.ctx, j)
	if err == nil {
		t.expectWords(name, input, got[j.read[0]], want)
	}
	return err
}

// observe narrows a question down to the answers that fit one more result.
func (t *trial) observe(question string, fitting ...string) {
	if earlier, asked := t.choices[question]; asked {
		fitting = slices.DeleteFunc(earlier, func(answer string) bool { return !slices.Contains(fitting, answer) })
	}
	t.choices[question] = fitting
}

func (t *trial) settleChoices() map[string]string {
	if len(t.choices) == 0 {
		return nil
	}
	settled := map[string]string{}
	for question, answers := range t.choices {
		settled[question] = "mixed"
		if len(answers) > 0 {
			settled[question] = answers[0]
		}
	}
	return settled
}
