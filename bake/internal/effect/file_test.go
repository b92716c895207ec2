package effect

import (
	"strings"
	"testing"
)

func TestPresetsParse(t *testing.T) {
	for _, name := range Presets() {
		data, err := Preset(name)
		if err == nil {
			_, err = Parse(name, data)
		}
		if err != nil {
			t.Error(err)
		}
	}
}

func TestMistakesAreReportedWithTheirLine(t *testing.T) {
	const start = "duration = 2\n[emit]\nburst = 5\n"
	for rest, want := range map[string]string{
		"sped = 3":                                `4: emit.sped is not a key; did you mean "speed"?`,
		"gravity = [0, 1, 0]":                     "4: emit.gravity is not a key; it belongs under [forces]",
		"[force]":                                 `4: force is not a key; did you mean "forces"?`,
		"\nspread = 'wide'":                       `5: emit.spread must be a number, not the text "wide"`,
		"position = [0, 1]":                       "4: emit.position must be a list of 3 numbers, not a list of 2",
		"life = [2, 1]":                           "4: emit.life is 2 to 1",
		"speed = nan":                             "4: emit.speed has NaN",
		"shape = 'disc'":                          "2: emit.radius must be above 0",
		"rate = 3":                                "4: emit.rate cannot go with emit.burst",
		"burst = 6":                               "4: ",
		"speed = = 1":                             "4: ",
		"[collide]\nfloor = 0":                    "4: collide must be tables that each begin with [[collide]]",
		"[[collide]]\nfloor = 0\n[[collide]]":     "6: collide[1] needs exactly one of",
		"[[collide]]\nfloor = 0\nbounce = 2":      "6: collide[0].bounce has 2",
		"[forces]\nvortex = { strenght = 1 }":     `5: forces.vortex.strenght is not a key; did you mean "strength"?`,
		"[forces]\nwind = [1, 0, 0]":              "5: forces.wind acts through forces.drag",
		"[look]\nblend = 'add'\nopacity = [1, 2]": "6: look.opacity is 2",
		"[look]\ncolor = 3":                       "5: look.color must be a colour",
	} {
		if _, err := Parse("a.toml", []byte(start+rest)); err == nil || !strings.HasPrefix(err.Error(), "a.toml:"+want) {
			t.Errorf("%q: got %v, want %s", rest, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	sparks, _ := Preset("sparks")
	f.Add(sparks)
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Parse("a", data); err == nil {
			if table := newTimetable(&file.Effect); table.slots < 1 || table.cycle < ticks {
				t.Errorf("got %+v", table)
			}
		}
	})
}
