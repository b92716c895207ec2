package preview

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
)

// puppet has several pages of both textures.
func puppet(t *testing.T) string {
	dir := baked(t, gltftest.Puppet(8, 8).Save(t), vat.Options{Mode: vat.KindRig, MaxSize: 16, Compress: "none"})
	if bake := must(playback.Open(dir))(t); bake.Pages(vat.RoleRig) < 2 || bake.Pages(vat.RoleTable) < 2 {
		t.Fatalf("a texture has one page: %+v, %+v", bake.Layout, bake.Rig)
	}
	return dir
}

func TestRigSheetsAndCrowds(t *testing.T) {
	dir := puppet(t)
	for _, options := range []Options{{Sheet: true}, {Crowd: 6, Width: 320, Height: 200}} {
		p := prepared(t, dir, cutout(options))
		gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
			picture, o := rendererOn(t, device, p).picture(t, 0), newOracle(t, p)
			for i := range p.board.cells {
				o.mustMatch(t, picture, i, func(m member) float64 { return m.start })
			}
			o.mustDiffer(t, picture, at(0.6))
		})
	}
}

func TestARigsHeatMapIsColdBesideAJump(t *testing.T) {
	dir := puppet(t)
	for _, seconds := range []float64{0.2999, 0.3, 0.3001} {
		// The coldest colour is for a thousandth of the scale, which is the budget.
		scale := 1000 * must(playback.Open(dir))(t).Rig.MaxError
		p, picture := drawn(t, dir, cutout(Options{Error: true, ErrorScale: scale, Time: seconds, View: front}))
		sign := vector{-0.7, 0.2, 0}
		if seconds >= 0.3 {
			sign = vector{-1, 1.2, 1}
		}
		if got := p.colorAt(picture, sign); levelsApart(got, heatColor(0)) > 2 {
			t.Errorf("at %g s the sign's place is %v", seconds, got)
		}
	}
}

func TestADamagedRigTable(t *testing.T) {
	dir := puppet(t)
	name := must(playback.Open(dir))(t).Textures.Table.Files[1]
	page := must(os.ReadFile(filepath.Join(dir, name)))(t)
	copy(page[len(page)-64:], bytes.Repeat([]byte{0x7f}, 64))
	gltftest.Write(t, dir, name, page)
	if p, _ := drawn(t, dir, cutout(Options{})); len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], name) {
		t.Errorf("a changed table gives the warnings %q", p.Warnings)
	}
	gltftest.Write(t, dir, name, page[:20])
	if _, err := Prepare(t.Context(), dir, Options{Output: filepath.Join(dir, "a.png")}); err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("a table that is cut short: %v", err)
	}
}
