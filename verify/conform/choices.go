package conform

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// outcome is one permitted result of an expression, as evidence of a choice.
type outcome struct {
	operands [][]float64
	model    model
	lane     int
	grid     accept.Grid
	got      float64
	exact    float64
}

// observer infers a choice from an outcome, if the outcome shows it.
type observer func(*trial, outcome)

// rounding infers the direction in which inexact results are rounded.
func rounding(t *trial, o outcome) {
	down, up := o.grid.Down(o.exact), o.grid.Up(o.exact)
	if down == up || o.grid.Subnormal(o.exact) || hasSubnormal(o.operands) {
		return
	}
	inward, outward := down, up
	if o.exact < 0 {
		inward, outward = up, down
	}
	// Ties are left out: a tie in float32 may be none in the exact product.
	const tieMargin = 0.01
	if fraction := (o.exact - down) / (up - down); math.Abs(fraction-0.5) < tieMargin {
		return
	}
	var fitting []string
	for _, mode := range []struct {
		name   string
		result float64
	}{
		{"nearest", o.grid.Nearest(o.exact)}, {"toward zero", inward},
		{"down", down}, {"up", up}, {"away from zero", outward},
	} {
		if mode.result == o.got {
			fitting = append(fitting, mode.name)
		}
	}
	t.observe("rounding", fitting...)
}

// subnormals infers whether subnormal operands and results are flushed to zero.
func subnormals(t *trial, o outcome) {
	if !hasSubnormal(o.operands) && !o.grid.Subnormal(o.exact) {
		return
	}
	operands := list.Map(o.operands, func(lanes []float64) []float64 { return list.Map(lanes, accept.F32.Flush) })
	// Only an exact result tells a flush from rounding toward zero.
	flushed := o.grid.Flush(o.model(operands)[o.lane].Exact)
	if flushed == o.exact || o.grid.Down(o.exact) != o.exact {
		return
	}
	switch o.got {
	case o.exact:
		t.observe("subnormals", "kept")
	case flushed:
		t.observe("subnormals", "flushed")
	}
}

// fusion infers whether a * b + c was rounded once or twice.
func fusion(t *trial, o outcome) {
	a, b, c := o.operands[0][0], o.operands[1][0], o.operands[2][0]
	once, twice := o.grid.Nearest(math.FMA(a, b, c)), o.grid.Nearest(o.grid.Nearest(a*b)+c)
	if once == twice || hasSubnormal(o.operands) || o.grid.Subnormal(a*b) || o.grid.Subnormal(once) {
		return
	}
	switch o.got {
	case once:
		t.observe("multiply-add", "fused")
	case twice:
		t.observe("multiply-add", "separate")
	}
}

func hasSubnormal(operands [][]float64) bool {
	return slices.ContainsFunc(operands, func(operand []float64) bool {
		return slices.ContainsFunc(operand, accept.F32.Subnormal)
	})
}
