package preview

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/testenv"
)

// midJump lies between two frames of the clip Jump.
const midJump = 0.45

var jump = []string{"Jump"}

func TestEveryEncodingDrawsTheReference(t *testing.T) {
	bakes := map[string]vat.Options{
		"default":  {},
		"f32":      {Position: vat.F32, Normal: vat.F16, Absolute: true, Container: "ktx2"},
		"unorm16":  {Position: vat.Unorm16, Normal: vat.Oct8, Pow2: true},
		"unorm8":   {Position: vat.Unorm8, Normal: vat.XY8, MaxSize: 128},
		"split16":  {Position: vat.Split16, Normal: vat.AG8},
		"f32bytes": {Position: vat.F32Bytes, MaxSize: 256},
		"bone":     {Mode: vat.KindBone},
		"bone f16": {Mode: vat.KindBone, Position: vat.F16, MaxSize: 16},
	}
	options := cutout(Options{Clips: jump, Time: midJump})
	_, usual := drawn(t, creature(t, vat.Options{Clips: jump}), options)
	for name, stored := range bakes {
		t.Run(name, func(t *testing.T) {
			stored.Clips = jump
			p := prepared(t, creature(t, stored), options)
			gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
				picture := rendererOn(t, device, p).picture(t, 0)
				newOracle(t, p).mustMatch(t, picture, 0, at(midJump))
				// Wrong normals would change most of the model. Rounding moves an edge by
				// a sample here and there.
				if count := differing(picture, usual, 24); count > 60 {
					t.Errorf("%d pixels are lit differently from the default encoding's", count)
				}
			})
		})
	}
}

func TestTimeAndClip(t *testing.T) {
	dir := creature(t, vat.Options{})
	p, picture := drawn(t, dir, cutout(Options{Clips: []string{"2"}, Time: midJump + 1.2})) // a loop later
	o := newOracle(t, p)
	o.mustMatch(t, picture, 0, at(midJump))
	o.mustDiffer(t, picture, at(midJump-0.1))
	p.board.cells[0].members[0].clip = 0
	o.mustDiffer(t, picture, at(midJump))
}

func TestSheetShowsEveryMoment(t *testing.T) {
	p, picture := drawn(t, creature(t, vat.Options{MaxSize: 256}), cutout(Options{Sheet: true}))
	if size := picture.Rect.Size(); size != image.Pt(6*120, 3*96) {
		t.Fatalf("the sheet is %v", size)
	}
	o := newOracle(t, p)
	for i, c := range p.board.cells {
		clip := p.bake.Clips[i/6]
		if c.members[0].clip != i/6 {
			t.Errorf("cell %d shows clip %d", i, c.members[0].clip)
		}
		o.mustMatch(t, picture, i, at(clip.Duration*float64(i%6)/6))
	}
	var inked int
	for x := range 20 {
		if isModel(picture.RGBAAt(x, 96-textMargin-4)) {
			inked++
		}
	}
	if inked == 0 {
		t.Error("the first cell has no label")
	}
}

func TestCrowdMembersDiffer(t *testing.T) {
	p := prepared(t, creature(t, vat.Options{MaxSize: 512}), cutout(Options{Crowd: 9, Width: 320, Height: 200}))
	moments := map[string]bool{}
	for _, m := range p.board.cells[0].members {
		moments[fmt.Sprint(m.clip, m.start)] = true
	}
	if len(moments) != 9 || len(p.board.clips) != 3 {
		t.Errorf("9 members have %d moments of %d clips", len(moments), len(p.board.clips))
	}
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		r, o := rendererOn(t, device, p), newOracle(t, p)
		picture := r.picture(t, 0)
		o.mustMatch(t, picture, 0, func(m member) float64 { return m.start })
		o.mustDiffer(t, picture, at(0))
		for i, pass := range r.passes {
			if len(pass.draws) != 1 {
				t.Errorf("pass %d has %d draws for one primitive", i, len(pass.draws))
			}
		}
	})
}

func TestOnlyThePagesInUseAreRead(t *testing.T) {
	dir := creature(t, vat.Options{MaxSize: 128})
	bake := must(playback.Open(dir))(t)
	// Halfway from the last frame of one page to the first of the next.
	clip, perPage := bake.Clips[2], bake.Layout.FramesPerPage
	page := (clip.FirstFrame + 12) / perPage
	seconds := clip.Duration * (float64(page*perPage-clip.FirstFrame) - 0.5) / float64(clip.Frames-1)
	for _, role := range bake.Textures.Roles() {
		for i, name := range bake.Textures.Get(role).Files {
			if i != page-1 && i != page {
				must(0, os.Remove(filepath.Join(dir, name)))(t)
			}
		}
	}
	p, picture := drawn(t, dir, cutout(Options{Clips: jump, Time: seconds}))
	newOracle(t, p).mustMatch(t, picture, 0, at(seconds))
	if !slices.Equal(p.pages, []int{page - 1, page}) || len(p.Warnings) > 0 {
		t.Errorf("read pages %v round page %d, with warnings %q", p.pages, page, p.Warnings)
	}
}

func TestPagesTakeTurnsInASmallCache(t *testing.T) {
	p := prepared(t, creature(t, vat.Options{Clips: jump, MaxSize: 128}), cutout(Options{Output: ".gif", FPS: 10}))
	if len(p.pages) <= 2*p.atOnce {
		t.Fatalf("%d pages, %d at once, would not fill the cache", len(p.pages), p.atOnce)
	}
	p.pages = p.pages[:p.atOnce] // as if no more fitted the memory
	r, o := rendererOn(t, gputest.Device(t), p), newOracle(t, p)
	for _, frame := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 3, 0} {
		o.mustMatch(t, r.picture(t, frame), 0, at(float64(frame)/10))
	}
}

func TestGroundTakesAShadow(t *testing.T) {
	f := gltftest.New()
	addCard(f, 0, 0, object{}, object{})
	p := prepared(t, baked(t, f.Save(t), vat.Options{}), Options{Width: 120, Height: 96, View: &Angle{0, 35}, Zoom: 0.6})
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		picture, background := rendererOn(t, device, p).picture(t, 0), p.options.Background.encoded()
		// The sun is on the left, so the card's shadow falls behind it to the right.
		shaded, sunny := p.colorAt(picture, vector{1.2, 0, -0.3}), p.colorAt(picture, vector{-0.3, 0, -0.3})
		if shaded.G > background.G-20 || shaded.B < shaded.R || sunny != background || picture.RGBAAt(0, 0) != background {
			t.Errorf("the ground is %v in the shadow and %v in the sun, on a background of %v", shaded, sunny, background)
		}
	})
}

func TestCorpusCharacters(t *testing.T) {
	for _, name := range []string{"Fox", "CesiumMan", "RobotExpressive", "CesiumMilkTruck"} {
		t.Run(name, func(t *testing.T) {
			model := filepath.Join(testenv.Corpus(t), "models", name+".glb")
			p, picture := drawn(t, baked(t, model, vat.Options{Clips: []string{"0"}}), cutout(Options{Time: 0.4, Width: 160, Height: 160}))
			newOracle(t, p).mustMatch(t, picture, 0, at(0.4))
		})
	}
}
