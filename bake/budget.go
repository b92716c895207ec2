package bake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

// Budget tells what a search for --max-error or --max-bytes chose. If the budget
// was not met, the choice is the nearest that can be.
type Budget struct {
	Met        bool    `json:"met"`
	MaxErrorMM float64 `json:"maxErrorMm,omitempty"`
	MaxBytes   int64   `json:"maxBytes,omitempty"`

	Mode     vat.Kind     `json:"mode"`
	Position vat.Encoding `json:"position"`
	Clips    []ClipRate   `json:"clips"`
	// ErrorMM is the worst distance from the true motion, on and between frames:
	// from the full check of a met budget, and otherwise from the search.
	ErrorMM verify.Number `json:"errorMm"`
	// Bytes is the textures' GPU memory; DefaultBytes that without the budget.
	Bytes        int64 `json:"bytes"`
	DefaultBytes int64 `json:"defaultBytes"`
}

// ClipRate is the sampling that a budget chose for one clip.
type ClipRate struct {
	Name    string        `json:"name"`
	Frames  int           `json:"frames"`
	FPS     float64       `json:"fps"`
	ErrorMM verify.Number `json:"errorMm"`
}

func hasBudget(o vat.Options) bool { return o.MaxError > 0 || o.MaxBytes > 0 }

// errOverBudget reports a winner that the full check found just over the limit.
var errOverBudget = errors.New("over budget")

func (r *meshRun) bakeToBudget(ctx context.Context) (*Report, error) {
	s, err := newSearch(ctx, r)
	if err != nil {
		return nil, err
	}
	// The search rounds as the kernels do, so it can only miss by float32 noise.
	// Each retry tightens the limit by twice what it missed by.
	const attempts = 4
	limit := r.job.Options.MaxError
	for attempt := 1; ; attempt++ {
		winner, found, err := s.settle(ctx, limit)
		if err != nil {
			return nil, err
		}
		budget := r.describe(winner)
		if winner.worst() > limit && r.job.Options.MaxError > 0 || budget.MaxBytes > 0 && budget.Bytes > budget.MaxBytes {
			report := newReport(r.job.Name, winner.manifest, r.scene.Vertices(), r.device)
			report.Budget = budget
			return report, budget.refusal()
		}
		report, err := r.store(ctx, winner.manifest, found, budget.confirm)
		if !errors.Is(err, errOverBudget) {
			return report, err
		}
		if attempt == attempts {
			return report, budget.refusal()
		}
		limit = min(limit, winner.worst()) - 2*(float64(budget.ErrorMM)/millimetres-r.job.Options.MaxError)
		limit = max(limit, math.SmallestNonzeroFloat64)
	}
}

func (r *meshRun) describe(c *choice) *Budget {
	m := c.manifest
	budget := &Budget{
		MaxErrorMM: r.job.Options.MaxError * millimetres, MaxBytes: r.job.Options.MaxBytes,
		Mode: m.Kind, Position: m.Options.Position, ErrorMM: verify.Number(c.worst() * millimetres),
		Bytes: m.TextureBytes(), DefaultBytes: r.Manifest.TextureBytes(),
	}
	for i, clip := range m.Clips {
		rate := ClipRate{Name: clip.Name, Frames: clip.Frames, ErrorMM: verify.Number(c.errors[i] * millimetres)}
		if clip.Duration > 0 {
			rate.FPS = float64(clip.Frames-1) / clip.Duration
		}
		budget.Clips = append(budget.Clips, rate)
	}
	return budget
}

// confirm replaces the search's figure with that of the full check.
func (b *Budget) confirm(report *Report) error {
	report.Budget = b
	b.ErrorMM = max(report.Verify.Position.Worst, report.Verify.Blend.WorstMM)
	if b.Met = b.MaxErrorMM == 0 || float64(b.ErrorMM) <= b.MaxErrorMM; !b.Met {
		return errOverBudget
	}
	return nil
}

func (b *Budget) refusal() error {
	var asked string
	if b.MaxErrorMM > 0 {
		asked = fmt.Sprintf("stays within %.4g mm", b.MaxErrorMM)
	}
	if b.MaxBytes > 0 {
		asked = fmt.Sprintf("%s in %d bytes", cmp.Or(asked, "fits"), b.MaxBytes)
	}
	// Rounded up, so that asking for the printed figure succeeds.
	const printedDigits, roundUp = 3, 1.01
	return fault.Check.Errorf("no bake with these flags %s; the nearest is ‹mode› %s ‹position› %s, which meets ‹maxError› %.*gmm and ‹maxBytes› %d",
		asked, b.Mode, b.Position, printedDigits, float64(b.ErrorMM)*roundUp, b.Bytes)
}
