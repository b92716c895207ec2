package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

const lodUsage = "`LEVEL` of detail, counted from 1"

// lodShares reads the values of --lod, and returns each share once, the largest first.
func lodShares(values []string) (shares []float64, _ error) {
	for _, value := range values {
		fields := strings.FieldsFunc(strings.ReplaceAll(value, " %", "%"), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
		if len(fields) == 0 {
			fields = []string{""}
		}
		for _, field := range fields {
			if number, percent := strings.CutSuffix(field, "%"); percent {
				field = number + "e-2" // dividing would round 0.7% to another number than 0.007
			}
			share, err := parseDecimal(field)
			if err != nil || share <= 0 || share >= 1 {
				return nil, fault.Input.Errorf("--lod %q is not a list of shares above 0 and below 1, such as 0.4,0.1 or 40%%,10%%; the full mesh is always kept", value)
			}
			shares = append(shares, share)
		}
	}
	slices.Sort(shares)
	slices.Reverse(shares)
	return slices.Compact(shares), nil
}

// printLODs leaves out the errors of levels that are only planned.
func printLODs(t *terminal, levels []vat.LOD, made bool) {
	const millimetres = 1000
	rows := []string{"  LEVEL\tSHARE\tTRIANGLES\tMESH\t"}
	for i, level := range levels {
		row := fmt.Sprintf("  %d\t%g\t%d\t%s\t", i+1, level.Share, level.Triangles, level.Mesh)
		if made {
			row += "within " + distance(verify.Number(millimetres*level.Error)) + " of the full mesh"
		}
		rows = append(rows, row)
	}
	if len(levels) > 0 {
		t.printTable(rows)
	}
}
