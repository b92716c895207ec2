package preview

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake"
)

func TestLooksHaveTheirShapesAndColours(t *testing.T) {
	// One particle goes along X at 4 m/s for 1 s. At 0.5 s it is at x = 2.
	const motion = "duration = 1.2\n[emit]\nburst = 1\ndirection = [1, 0, 0]\nspeed = 4\nlife = 1\n[look]\n"
	const background, darker, green = 0, 1, 2
	for name, c := range map[string]struct {
		look string
		time float64
		want map[vector]int
	}{
		"dark smoke": {"blend = 'alpha'\nsize = 1\ncolor = '#000000'", 0.5, map[vector]int{{2, 0, 0}: darker, {2.6, 0, 0}: background}},
		"over life":  {"size = [0, 2]\ncolor = ['#ff0000', '#00ff00', '#0000ff']", 0.5, map[vector]int{{2, 0.3, 0}: green, {2, 0.6, 0}: background}},
		"stretched":  {"size = 0.4\nstretch = 0.5\ncolor = '#00ff00'", 0.5, map[vector]int{{2.7, 0, 0}: green, {1.3, 0, 0}: green, {3.3, 0, 0}: background, {2, 0.25, 0}: background}},
		"dead":       {"size = 1\ncolor = '#00ff00'", 1.01, map[vector]int{{3.9, 0, 0}: background, {}: background}},
	} {
		job := bake.EffectJob{File: filepath.Join(t.TempDir(), "one.toml"), Dir: t.TempDir()}
		must(0, os.WriteFile(job.File, []byte(motion+c.look), 0o644))(t)
		must(bake.Effect(t.Context(), nil, job, bake.Workgroups{}))(t)
		p, picture := drawn(t, job.Dir, Options{Output: "a.png", Time: c.time, View: &Angle{}, Width: 200, Height: 100})
		for place, want := range c.want {
			got, plain := p.colorAt(picture, place), picture.RGBAAt(0, 0)
			if ![]bool{got == plain, int(got.G)+100 < int(plain.G), got.G > 100 && max(got.R, got.B) < 50}[want] {
				t.Errorf("%s: at %v the picture has %v, on %v", name, place, got, plain)
			}
		}
	}
}
