package models

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// slide is keys at 24 a second from frame 24 to 96, at which x is the time.
func slide(node int) channel {
	c := channel{Node: node, Path: "translation"}
	for frame := 24; frame <= 96; frame++ {
		time := float32(frame) / 24
		c.Times, c.Values = append(c.Times, time), append(c.Values, time, 0, 0)
	}
	return c
}

func takes(names ...string) *gltftest.File {
	f := gltftest.New()
	node := f.Draw(object{"name": "box"}, f.Triangle(nil))
	for _, name := range names {
		f.Clip(name, slide(node))
	}
	return f
}

func (p *player) wantNames(want ...string) {
	p.t.Helper()
	var got []string
	for _, clip := range p.Clips {
		got = append(got, clip.Name)
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("the clips are %q, and not %q", got, want)
	}
}

func TestClipsArePickedAndRenamed(t *testing.T) {
	model := takes("Run", "Run [left]", "Run*", "Hero@Jump", "a=b", "x@1..2s", "Take 001").Save(t)
	for selectors, want := range map[string]string{
		"Run*": "Run*", "R?n*": "Run,Run [left],Run*", "*[left],Run,*left*": "Run [left],Run", "Hero@Jump,a=b,x@1..2s": "Hero@Jump,a=b,x@1..2s",
		"Walk = Take 001,Take 001": "Walk,Take 001", "J=Hero@Jump@1..2s,c=a=b,First=0,T=Take*": "J,c,First,T",
	} {
		bakeModel(t, model, vat.Options{Clips: strings.Split(selectors, ","), FPS: 1}).wantNames(strings.Split(want, ",")...)
	}
}

func TestOneTakeGivesManyClips(t *testing.T) {
	options := vat.Options{FPS: vat.SourceRate, Clips: []string{"A=Take@1.2..2.3s", "B=Take@36..69f", "C=Take@ 3.5s .. 4.004S"}}
	play(t, takes("Take"), options, func(p *player) {
		for i, ends := range [][2]float64{{1.2, 2.3}, {1.5, 69.0 / 24}, {3.5, 4}} {
			clip := p.Clips[i]
			p.wantShifted(0, clip.FirstFrame, vec{ends[0]})
			if p.wantShifted(0, clip.FirstFrame+clip.Frames-1, vec{ends[1]}); math.Abs(clip.Start-ends[0]) > 1e-6 || clip.Frames != []int{27, 34, 13}[i] {
				p.t.Errorf("got %+v", clip)
			}
		}
	})
	sparse := bakeModel(t, animated(gltftest.Move(0, 1, 0, 0)).Save(t), vat.Options{Clips: []string{"*@0..1f"}})
	sparse.wantWarning("counts frames at 1 a second")
}

func TestACutKeepsItsJumps(t *testing.T) {
	steps := channel{Path: "translation", Interpolation: "STEP", Times: []float32{0, 1, 2, 3, 4}, Values: []float32{0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0}}
	twice := channel{Path: "scale", Times: []float32{0, 1, 1, 3.5, 3.5, 4}, Values: []float32{2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2}}
	f := animated(steps)
	f.Clip("Take", steps, twice)
	cuts := []string{"Take@1..3s", "Late=Take@1.5..3.2s"}
	bakeModel(t, f.Save(t), vat.Options{Clips: cuts, Mode: vat.KindRig, CloseLoops: []string{"Late"}})
	p := bakeModel(t, f.Save(t), vat.Options{Clips: cuts[:1], FPS: 2})
	p.wantShifted(0, 0, vec{1})
	p.wantShifted(0, 2, vec{2})
}

func TestBadEditsAreRefused(t *testing.T) {
	model := takes("Take", "Take 2").Save(t)
	for selectors, want := range map[string]string{
		"Take@2..1s": "must end after", "Take@2..2s": "must end after", "Take@1..2": "as in @1.2..2.3s", "Take@1,5-2s": "is not a range", "Take@1s..40f": "is not a range",
		"Take@0..2s": "runs from 1 to 4 s", "Take@90..99f": "frames 24 to 96 at the 24", "Walk*": `no clip matches "Walk*"`, "A=Tak@1..2s": `called "Tak"`,
		"A=Take*": "several clips", "Take@1..2s;Take@2..3s": `both give a clip named "Take"`, "Take;Take=Take 2": "both give", "=Take": "no clip", "A=": "no clip",
	} {
		wantRefusal(t, model, vat.Options{Clips: strings.Split(selectors, ";")}, want)
	}
	for loop, want := range map[string]string{"Walk": `no baked clip is called "Walk"`, "Take=0": "above 0", "Take=soon": "above 0", "Take=3.1": "which is 3 s"} {
		wantRefusal(t, model, vat.Options{CloseLoops: []string{loop}}, want)
	}
	wantRefusal(t, model, vat.Options{MergeClips: true}, `"Take" and "Take 2" together`, `node "box"`)
	wantRefusal(t, model, vat.Options{MergeClips: true, Clips: []string{"Take@1..2s", "Take 2"}}, "different ranges")
}

func TestClipsForEachObjectAreMerged(t *testing.T) {
	f := gltftest.New()
	for i := range 3 {
		fall := channel{Node: f.Draw(nil, f.Triangle(nil)), Path: "translation", Times: []float32{float32(i), float32(i + 1)}, Values: []float32{0, 2, 0, 0, 0, 0}}
		// Exporters key what a clip leaves still, too.
		f.Clip(fmt.Sprint("shard", i), fall, channel{Node: (i + 1) % 3, Path: "translation", Times: fall.Times[:1], Values: []float32{9, 9, 9}})
	}
	bakeModel(t, f.Save(t), vat.Options{}).wantWarning("3 clips each move objects that no other does")
	if p := bakeModel(t, f.Save(t), vat.Options{Clips: []string{"shard0", "shard1"}}); len(p.warnings) > 0 {
		t.Errorf("clips that were picked by name draw %q", p.warnings)
	}
	play(t, f, vat.Options{MergeClips: true, FPS: 2}, func(p *player) {
		p.wantNames("All")
		for part, height := range []float64{0, 1, 2} {
			p.wantShifted(part, 3, vec{0, height})
			p.wantShifted(part, 6, vec{})
		}
	})
	bakeModel(t, f.Save(t), vat.Options{MergeClips: true, Clips: []string{"shard*@0.5..2.5s"}, FPS: 2}).wantShifted(2, 4, vec{0, 1})
}

func TestAClosedLoopHasNoJumpInPositionOrSpeed(t *testing.T) {
	spin := channel{Path: "rotation", Times: []float32{0, 0.3, 0.6, 1}, Values: slices.Concat(gltftest.TurnZ(0), gltftest.TurnZ(100), gltftest.TurnZ(250), gltftest.TurnZ(340))}
	swell := channel{Path: "scale", Interpolation: "CUBICSPLINE", Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 1.2, 1, 1, 0, 0, 0}}
	spinning := animated(gltftest.Move(0, 0.1, 0, 0))
	spinning.Clip("", spin, swell, gltftest.Move(0, 0.1, 0, 0))
	for _, f := range []*gltftest.File{spinning, gltftest.Rig(), figure{noRoot: true}.file()} {
		const fps = 1000
		options := vat.Options{FPS: fps, Position: vat.F32, Clips: []string{fmt.Sprint("A=", len(f.Get("animations").([]any))-1)}}
		open := bakeModel(t, f.Save(t), options)
		options.CloseLoops = []string{"A=0.4s"}
		closed := bakeModel(t, f.Save(t), options)
		// Returns the jump across the seam, in position and in speed.
		seam := func(p *player) (gap, lag float64) {
			for v := range p.Parts[0].Vertices {
				at := func(frame int) vec { return p.vertex(0, frame, v).position }
				gap, lag = max(gap, at(0).minus(at(fps)).length()), max(lag, fps*at(1).minus(at(0)).minus(at(fps).minus(at(fps-1))).length())
			}
			return gap, lag
		}
		gap, lag := seam(closed)
		if openGap, openLag := seam(open); gap > 1e-5 || lag > openLag/20 || openGap < 0.1 || !closed.Clips[0].Loop || closed.Clips[0].Frames != fps+1 {
			t.Errorf("the seam of %g m and %g m/s became %g m and %g m/s", openGap, openLag, gap, lag)
		}
		for _, frame := range []int{0, 333, 600} {
			closed.wantNear("before the blend", closed.vertex(0, frame, 1).position, open.vertex(0, frame, 1).position, 0)
		}
	}
	bakeModel(t, takes("Walk").Save(t), vat.Options{CloseLoops: []string{"*"}}).wantWarning(`node "box" 3 m from where it starts`)
}

func TestAFolderOfClips(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a=b")
	if err := os.MkdirAll(filepath.Join(dir, "old.glb"), 0o777); err != nil {
		t.Fatal(err)
	}
	model := gltftest.Write(t, dir, "hero.glb", takes("Idle").GLB())
	for name, f := range map[string]*gltftest.File{"Walk Back.GLB": takes("mixamo.com"), "run.glb": takes("mixamo.com"), "set.glb": takes("Hit", "Die"), "prop.glb": takes(), "._run.glb": gltftest.New()} {
		gltftest.Write(t, dir, name, f.GLB())
	}
	gltftest.Write(t, dir, "jump.bvh", nil)
	p := bakeModel(t, model, vat.Options{Animations: []string{dir + "/"}, FPS: 1})
	p.wantNames("Idle", "Walk Back", "run", "Hit", "Die")
	p.wantWarning("jump.bvh")
	p.wantWarning("prop.glb: it has no clips")
	run := filepath.Join(dir, "run.glb")
	bakeModel(t, model, vat.Options{Animations: []string{"Jog=" + run, run}, FPS: 1}).wantNames("Idle", "Jog", "mixamo.com")
	for entry, want := range map[string]string{
		"Idle=" + run: "has a clip of that name too", "Two=" + filepath.Join(dir, "set.glb"): "this file has 2", "All=" + dir: "this is a folder",
		t.TempDir(): "holds no clip file", filepath.Join(dir, "*.glb"): "give it the folder",
	} {
		wantRefusal(t, model, vat.Options{Animations: []string{entry}}, want)
	}
}
