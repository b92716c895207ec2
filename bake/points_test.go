package bake

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

func fountain(t *testing.T) string {
	return cachetest.Spray(t, 25, func(frame int) cachetest.Frame { return cachetest.Fountain(7, frame) })
}

// beads writes a frame for each text, and a point for each letter: at X for the letter, and
// Y for the frame. Its id is the letter, whatever its case.
func beads(t *testing.T, ids bool, frames ...string) string {
	return cachetest.Spray(t, len(frames), func(frame int) (f cachetest.Frame) {
		for _, letter := range frames[frame] {
			if f.Positions = append(f.Positions, float32(letter), float32(frame), 0); ids {
				f.IDs = append(f.IDs, uint32(letter|0x20))
			}
		}
		return f
	})
}

// slotsOf spells a bake of beads: each slot's letter, with a ! if it jumped, or _ if it is empty.
func slotsOf(t *testing.T, b *vat.Bake) string {
	var text strings.Builder
	for i := range b.Frames() {
		frame, err := b.ReadFrame(i)
		must(t, err)
		for n := range b.Elements {
			if _, jumped := frame.Age(n, 0); frame.Empty(n, 0) {
				text.WriteByte('_')
			} else if text.WriteRune(rune(math.Round(frame.Position(n, 0)[0]))); jumped {
				text.WriteByte('!')
			}
		}
		text.WriteByte(' ')
	}
	return strings.TrimSpace(text.String())
}

func TestPointsKeepTheirSlots(t *testing.T) {
	for name, c := range map[string]struct {
		ids                   bool
		fps                   vat.FrameRate
		frames, want, warning string
	}{
		"ids":               {true, 0, "ab ba cb dcb d", "a!b!_ ab_ c!b_ cbd! __d", ""},
		"an empty frame":    {true, 0, " a  a ", "_ a! _ a! _", ""},
		"an id comes back":  {true, 0.5, "ab b ab", "a!b! a!b", ""},
		"a higher rate":     {true, 2, "ab bc", "a!b! ab c!b", ""},
		"shared ids":        {true, 0, "aAb aAb Ab", "a!A!b! aAb A!_b", "share an id"},
		"no ids, growing":   {false, 0, "a ab ab  c", "a!_ ab! ab __ c!_", ""},
		"no ids, shrinking": {false, 0, "ab bc c", "a!b! b!c! c!_", "export them with an id"},
		"one frame":         {false, 0, "ab", "a!b!", "no point moves"},
	} {
		t.Run(name, func(t *testing.T) {
			report, stored := bakeModel(t, nil, beads(t, c.ids, strings.Split(c.frames, " ")...), vat.Options{SourceFPS: 1, FPS: c.fps})
			if got := slotsOf(t, stored); got != c.want {
				t.Errorf("the slots are %q, want %q", got, c.want)
			}
			if warned := strings.Join(report.Warnings, "\n"); !strings.Contains(warned, c.warning) || c.warning == "" && warned != "" {
				t.Errorf("the warnings are %q", warned)
			}
		})
	}
}

func TestPointsKeepSizeColourAndAge(t *testing.T) {
	spray := cachetest.Spray(t, 2, func(frame int) cachetest.Frame {
		f := float32(frame)
		return cachetest.Frame{Positions: []float32{0, 0, f}, Sizes: []float32{1 + 3*f}, Colors: []uint8{200, uint8(255 * frame), 7}, Alphas: []uint8{51}}
	})
	for _, device := range []*gpu.Device{nil, gputest.Device(t)} {
		_, b := bakeModel(t, device, spray, vat.Options{SourceFPS: 1, FPS: 2, Scale: 2, Up: "z", Position: vat.F32})
		half, err := b.ReadFrame(1)
		must(t, err)
		age, _ := half.Age(0, 0)
		// Half of the light is 188 in sRGB.
		got := fmt.Sprintf("%.3g %.4g %.2g %v", half.Position(0, 0), half.Width(0, 0)*b.MaxWidth, age*b.MaxAge, half.Color(0, 0) == [4]float64{200.0 / 255, 188.0 / 255, 7.0 / 255, 51.0 / 255})
		if got != "[0 1 0] 5 0.5 true" || b.Version != 2 || !slices.Equal(b.Requires, []string{"points"}) {
			t.Errorf("got %s, the colour %v, and the requirements %v", got, half.Color(0, 0), b.Requires)
		}
	}
}

func TestPointsInEveryForm(t *testing.T) {
	spray := fountain(t)
	forms := []vat.Options{
		{Mode: vat.ModeAuto, MaxSize: 16, Pow2: true}, {FPS: 7, Range: "uniform"}, {FPS: 60, Engine: "three", Compress: "best"},
		{Clips: []string{"Late=spray@0.5..1s", "Early=spray@0.1..0.6s", "Next=spray@0.6..0.8s"}, Engine: "godot"},
	}
	for _, encoding := range vat.RolePosition.Encodings() {
		forms = append(forms, vat.Options{Position: encoding, FPS: 30})
	}
	for _, options := range forms {
		for _, device := range []*gpu.Device{nil, gputest.Device(t)} {
			plan := planFor(t, spray, options)
			if report, _ := bakePlan(t, device, plan); report.Kind != vat.KindParticles || !report.Verify.Passed || plan.Unchanged(t.Context()) == nil {
				t.Errorf("%+v: got %+v, and %v", options, report, plan.damage)
			}
		}
	}
}

func TestPointsInSeveralObjectsAndWithoutAny(t *testing.T) {
	objects := cachetest.Sequence(t, "a_%d.obj", 0, 2, func(frame int) []byte {
		return []byte([]string{"o one\nv 97 0 0\no two\nv 98 0 0\n", "o two\nv 98 1 0\no one\nv 97 1 0\n", "o two\nv 98 2 0\n"}[frame])
	})
	if _, b := bakeModel(t, nil, objects, vat.Options{}); slotsOf(t, b) != "a!b! ab _b" {
		t.Errorf("two objects are %q", slotsOf(t, b))
	}
	gap := beads(t, true, "a", "a", "", "")
	if _, b := bakeModel(t, nil, gap, vat.Options{SourceFPS: 1, Clips: []string{"B=spray@2..3s", "A=spray@0..1s"}}); slotsOf(t, b) != "_ _ a! a" {
		t.Errorf("an empty clip is %q", slotsOf(t, b))
	}
	there := []float32{1, 2, 3}
	report, b := bakeModel(t, nil, cachetest.Write(t, "a.PC2", cachetest.PC2(0, 1, there, []float32{4, 5, 6}, there)), vat.Options{})
	if !strings.Contains(fmt.Sprint(report.Warnings), "vatbake bake MODEL ‹cache› a.PC2") || !b.Clips[0].Loop {
		t.Errorf("a PC2 file gives %q and %+v", report.Warnings, b.Clips)
	}
}

func TestPointsRefuse(t *testing.T) {
	gap := beads(t, true, "a", "", "")
	for want, options := range map[string]vat.Options{
		"‹mode› vertex needs a mesh": {Mode: vat.KindVertex}, "‹mode› topology": {Mode: vat.KindTopology}, "‹closeLoops›": {CloseLoops: []string{"spray"}},
		"‹lods›": {LODs: []float64{0.5}}, "‹normal›": {Normal: vat.Oct8}, "has a point": {SourceFPS: 1, Clips: []string{"spray@1..2s"}},
	} {
		if _, err := Prepare(t.Context(), Job{Model: gap, Dir: t.TempDir(), Options: options}); fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	broken := cachetest.Spray(t, 3, func(frame int) cachetest.Frame {
		return cachetest.Frame{Positions: []float32{0, 0, 0}, Sizes: []float32{1 / float32(frame-1)}}
	})
	if _, err := Prepare(t.Context(), Job{Model: broken, Dir: t.TempDir()}); !strings.Contains(fmt.Sprint(err), "frame 1: a size or colour") {
		t.Errorf("an infinite size gives %v", err)
	}
}

func TestPointsKeepToABudget(t *testing.T) {
	arc := cachetest.Spray(t, 49, func(frame int) cachetest.Frame {
		u := float32(frame) / 48
		return cachetest.Frame{Positions: []float32{u, u * u, 0, 0, 0, u}}
	})
	spray := fountain(t)
	for _, c := range []struct {
		source  string
		options vat.Options
		want    string
	}{
		{spray, vat.Options{MaxError: 0.02}, "unorm8 25"}, {spray, vat.Options{MaxError: 1e-4}, "unorm16 25"}, {spray, vat.Options{MaxError: 2e-6}, "f32bytes 25"},
		// A parabola strays by a quarter of the squared step: 3.9 mm at every 6th frame, and 6.9 mm at every 8th.
		{arc, vat.Options{MaxError: 0.005, Position: vat.F32}, "f32 9"},
		{arc, vat.Options{MaxBytes: 24 * 25}, "unorm16 25"},
	} {
		report, b := bakeModel(t, nil, c.source, c.options)
		if got := fmt.Sprint(b.Options.Position, " ", b.Frames()); got != c.want || !report.Budget.Met {
			t.Errorf("%g in %d bytes: got %s, want %s; %+v", c.options.MaxError, c.options.MaxBytes, got, c.want, report.Budget)
		}
	}
	for _, options := range []vat.Options{{MaxBytes: 100}, {MaxError: 0.001, FPS: 5}, {MaxError: 1e-4, MaxBytes: 5000}} {
		if report, err := planFor(t, spray, options).Bake(t.Context(), nil, Workgroups{}); !strings.Contains(fmt.Sprint(err), "the nearest is") || report.Manifest != "" {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestFaultsInPointsAreCaught(t *testing.T) {
	spray := fountain(t)
	for _, c := range []struct{ right, wrong, want string }{
		{"(slot.flags & 1u) * 255u", "vacant", "whether it jumped"}, // a reused slot would streak
		{"(slot.flags & 1u) * 255u", "255u", "whether it jumped"},
		{"255u, vacant, 255u", "255u, 0u, 255u", "new points, and its source"},
		{"255u, vacant, 255u", "255u, select(vacant, 255u, n == 9u && frame.first_row == 3u), 255u", "whether it is empty"},
		{"slots[n];", "slots[select(n, n ^ 1u, n < 2u && frame.first_row > 2u)];", "check failed"}, // two points swap slots
		{"slot.y, slot.z", "slot.y + select(0.0, 0.01, cell.y == 9u && n == 4u), slot.z", "frame 9, particle 4, the stored position"},
		{"slot.age * frame", "slot.age * 0.99 * frame", "the stored age"},
		{"max(age, vacant)", "age", "the stored age"},
		{"width & 0xffu", "width & 0xfeu", "the stored width"},
		{"vec4(slot.color)", "vec4(slot.color | 256u)", "the stored colour"},
	} {
		plan := planFor(t, spray, vat.Options{})
		plantFault(t, plan, "point_pack", c.right, c.wrong)
		report, err := plan.Bake(t.Context(), gputest.Device(t), Workgroups{})
		if fault.KindOf(err) != fault.Check || !strings.Contains(fmt.Sprint(err, report.Verify.Wrong), c.want) || report.Manifest != "" {
			t.Errorf("%s: got %v", c.wrong, err)
		}
	}
}

func TestFalseClaimsAboutPointsAreCaught(t *testing.T) {
	report, _ := bakeModel(t, nil, fountain(t), vat.Options{})
	for want, change := range map[string]func(*vat.Manifest){
		"maxWidth":  func(m *vat.Manifest) { m.MaxWidth *= 2 },
		"age":       func(m *vat.Manifest) { m.MaxAge *= 2 },
		"loop":      func(m *vat.Manifest) { m.Clips[0].Loop = true },
		"bound":     func(m *vat.Manifest) { m.Clips[0].Bounds.Max[0] += 0.1 },
		"inputs":    func(m *vat.Manifest) { m.Inputs = m.Inputs[:3] },
		"requires":  func(m *vat.Manifest) { m.Version, m.Requires = 1, nil },
		"frames":    func(m *vat.Manifest) { m.Options.FPS = 12 },
		"promises":  func(m *vat.Manifest) { m.Options.MaxError = 1e-9; m.Request = new(m.Options) },
		"needs srg": func(m *vat.Manifest) { delete(m.Checksums, m.Textures.Color.Files[0]); m.Textures.Color = nil },
	} {
		b, err := vat.Open(report.Manifest)
		must(t, err)
		change(&b.Manifest)
		text, err := b.Encode()
		path := filepath.Join(b.Dir, "edited"+vat.ManifestSuffix)
		must(t, err)
		must(t, os.WriteFile(path, text, 0o600))
		if _, err := verify.Stored(t.Context(), path, verify.StoredOptions{}); err == nil || !strings.Contains(strings.TrimPrefix(err.Error(), path), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
