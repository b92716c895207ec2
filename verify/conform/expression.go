package conform

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// model gives the permitted values of each lane of a result, from the lanes of
// each operand. float64 holds every f32, i32 and u32 exactly.
type model func(operands [][]float64) []accept.Set

// expression is a step that evaluates WGSL on many rows of operands. They are
// called a, b, c and d, and come from a buffer, so no compiler can fold them.
type expression struct {
	code      string
	result    valueType
	operands  []operand
	model     model
	observers []observer
	probes    []probe
	// optional marks code that the bundled shader translator may not know.
	optional bool
}

// probe is a row whose result is recorded as a choice, whatever it is.
type probe struct {
	question string
	row      []float64
}

func evaluate(code string, result valueType, m model, operands ...operand) expression {
	return expression{code: code, result: result, model: m, operands: operands}
}

func (e expression) observing(observers ...observer) expression {
	e.observers = observers
	return e
}

// probing adds a probe, with one value for each word of the operands.
func (e expression) probing(question string, row ...float64) expression {
	e.probes = append(slices.Clip(e.probes), probe{question, row})
	return e
}

func (e expression) ifTranslated() expression {
	e.optional = true
	return e
}

func (e expression) run(t *trial) error {
	rows := drawRows(t.random, e.operands)
	firstProbe := len(rows)
	for _, p := range e.probes {
		rows = append(rows, e.encode(p.row))
	}
	width := e.result.words()
	got, err := t.device.execute(t.ctx, wordJob(e.shader(len(rows)), groupsFor(len(rows), rowGroup), slices.Concat(rows...), len(rows)*width))
	if e.optional && errors.As(err, new(compileError)) {
		return skipf("the bundled shader translator rejects %s", e.code)
	}
	if err != nil {
		return err
	}
	for i, row := range rows {
		result := got["outputs"][i*width : (i+1)*width]
		e.judgeRow(t, row, result)
		if i >= firstProbe {
			t.observe(e.probes[i-firstProbe].question, e.result.describe(e.result.values(result)))
		}
	}
	return nil
}

// rowGroup is the workgroup size of shaders that give each row an invocation.
const rowGroup = 64

func (e expression) shader(rows int) string {
	var body strings.Builder
	fmt.Fprintf(&body, "if (id.x >= %du) { return; }\n%s", rows, e.bindOperands("id.x"))
	for i := range e.result.words() {
		fmt.Fprintf(&body, "outputs[id.x * %du + %du] = %s;\n", e.result.words(), i, e.result.word("result", i))
	}
	return wordBuffers + entryPoint(shape{rowGroup, 1, 1}, body.String())
}

// bindOperands returns WGSL that loads the given row and declares `result`.
func (e expression) bindOperands(row string) string {
	var lets strings.Builder
	offset := 0
	for i, o := range e.operands {
		fmt.Fprintf(&lets, "let %c = %s;\n", 'a'+i, o.load(offset))
		offset += o.words()
	}
	return fmt.Sprintf("let at = (%s) * %du;\n%slet result = %s;\n", row, offset, lets.String(), e.code)
}

func (e expression) encode(values []float64) []uint32 {
	var row []uint32
	for _, o := range e.operands {
		for range o.words() {
			row = append(row, o.encode(values[len(row)]))
		}
	}
	return row
}

func (e expression) decode(row []uint32) [][]float64 {
	operands := make([][]float64, len(e.operands))
	for i, o := range e.operands {
		operands[i], row = o.values(row), row[o.words():]
	}
	return operands
}

func (e expression) judgeRow(t *trial, row, result []uint32) {
	operands := e.decode(row)
	for lane, allowed := range e.model(operands) {
		bits := e.result.lane(result, lane)
		permitted := t.judge(e.result.scalar, bits, allowed, func() Failure { return e.describe(row, lane) })
		if !permitted || !allowed.Defined() {
			continue
		}
		// A permitted flush or cancellation costs millions of ULP, which would hide
		// how accurate the operation is everywhere else.
		const mostSlack = 0.01
		if !hasSubnormal(operands) && allowed.Width() <= mostSlack*math.Abs(allowed.Exact) {
			t.measure(e.result.grid, e.result.decode(bits), allowed.Exact)
		}
		for _, observe := range e.observers {
			observe(t, outcome{operands, e.model, lane, e.result.grid, e.result.decode(bits), allowed.Exact})
		}
	}
}

func (e expression) describe(row []uint32, lane int) Failure {
	var inputs []string
	for i, values := range e.decode(row) {
		inputs = append(inputs, fmt.Sprintf("%c = %s", 'a'+i, e.operands[i].describe(values)))
	}
	subject := e.code
	if e.result.lanes() > 1 {
		subject += fmt.Sprintf(", component %d", lane)
	}
	return Failure{Subject: subject, Input: strings.Join(inputs, ", "), InputBits: hexWords(row)}
}

// lanewise makes a model that treats each lane alone. A scalar operand applies
// to every lane.
func lanewise(f func(x ...float64) accept.Set) model {
	return func(operands [][]float64) []accept.Set {
		lanes := 0
		for _, operand := range operands {
			lanes = max(lanes, len(operand))
		}
		return list.Of(lanes, func(lane int) accept.Set {
			return f(list.Map(operands, func(operand []float64) float64 { return operand[lane%len(operand)] })...)
		})
	}
}

func unary(f func(accept.Set) accept.Set) model {
	return lanewise(func(x ...float64) accept.Set { return f(accept.Value(x[0])) })
}

func binary(f func(a, b accept.Set) accept.Set) model {
	return lanewise(func(x ...float64) accept.Set { return f(accept.Value(x[0]), accept.Value(x[1])) })
}

func ternary(f func(a, b, c accept.Set) accept.Set) model {
	return lanewise(func(x ...float64) accept.Set {
		return f(accept.Value(x[0]), accept.Value(x[1]), accept.Value(x[2]))
	})
}

// whole makes a model of a function of whole f32 vectors or matrices.
func whole(f func(x ...[]accept.Set) []accept.Set) model {
	return func(operands [][]float64) []accept.Set {
		return f(list.Map(operands, func(lanes []float64) sets { return list.Map(lanes, accept.Value) })...)
	}
}

// decided makes a model of a function with one right answer for finite f32
// operands, any of which may be flushed to zero first.
func decided(f func(x ...float64) float64) model {
	return lanewise(func(x ...float64) accept.Set {
		var answers []float64
		for flushed := range 1 << len(x) {
			seen := slices.Clone(x)
			for i := range seen {
				if !accept.Value(x[i]).Defined() {
					return accept.Set{}
				}
				if flushed>>i&1 == 1 {
					seen[i] = accept.F32.Flush(x[i])
				}
			}
			answers = append(answers, f(seen...))
		}
		return accept.OneOf(answers...)
	})
}

func truth(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
