package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/outside"
	"github.com/vatbake/vatbake/internal/testenv"
)

var meshModes = []string{"vertex", "bone", "rig"}

func TestCompactBakesPlay(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		for _, mode := range meshModes {
			t.Run(mode, func(t *testing.T) {
				for _, model := range []string{creature(t), signs(t, "signs")} {
					flags := []string{"--mode", mode, "--clip", "0", "--compress", "best", "--max-size", "256"}
					if mode == "rig" {
						flags = append(flags, "--max-error", "0.2mm") // the default moves the signs' points by a third of a pixel
					}
					bake := e.bake(t, model, flags...)
					e.expectMoments(t, take{View: framing(bake.Clips[0].Bounds)}, bake, model, moment{filepath.Base(model), at(0, 0.4), at(0, 0.4)})
				}
			})
		}
	})
}

func TestOptimisedMeshesPlayOrAreRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		for _, mode := range meshModes {
			t.Run(mode, func(t *testing.T) { e.expectOptimised(t, creature(t), "--mode", mode, "--clip", "Walk") })
		}
	})
}

func (e engine) expectOptimised(t *testing.T, model string, flags ...string) {
	bake := e.bake(t, model, flags...)
	scene, when := take{View: framing(bake.Clips[0].Bounds), Repaint: true}, at(0, 0.4)
	want := e.drawSource(t, scene, model, at(bake.Clips[0].Index, 0.4))[0]
	for _, optimiser := range outside.Optimisers {
		dir := newFolder(t)
		check(t, os.CopyFS(dir, os.DirFS(bake.Dir)))
		optimiser.Rewrite(t, filepath.Join(dir, bake.Mesh))
		if scene.Manifest = urlOf(filepath.Join(dir, bake.Name+".vat.json")); optimiser.Refusal == "" {
			expectMatch(t, optimiser.Command, e.drawBake(t, scene, bake, when)[0], want)
		} else if got, _ := e.makeMistakes(t, bake, mistake{Options: object{"url": scene.Manifest}}); !strings.Contains(got[0], optimiser.Refusal) {
			t.Errorf("%s: got %q, want %q", optimiser.Command, got[0], optimiser.Refusal)
		}
	}
}

func TestDamagedCompactBakesGetClearErrors(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := gltftest.Rig().Save(t)
		damaged := func(suffix, want string, damage func([]byte) []byte) mistake {
			bake := e.bake(t, model, "--compress", "fast")
			path := filepath.Join(bake.Dir, bake.Name+suffix)
			data, err := os.ReadFile(path)
			check(t, err)
			check(t, os.WriteFile(path, damage(data), 0o644))
			return mistake{Options: object{"url": bake.url("json")}, want: want}
		}
		cut := func(data []byte) []byte { return data[:len(data)/2] }
		mistakes := []mistake{
			damaged(".position.0.vatz", ".vatz is cut short or damaged", cut),
			damaged(".position.0.vatz", ".vatz is cut short or damaged", func(data []byte) []byte { data[len(data)-1]++; return data }),
			damaged(".vat.glb", ".glb is damaged or cut short", cut),
			damaged(".vat.glb", "uses KHR_draco_mesh_compression", func(data []byte) []byte {
				return bytes.Replace(data, []byte(`"EXT_meshopt_compression","KHR_mesh_quantization"`), []byte(`"KHR_draco_mesh_compression"`+strings.Repeat(" ", 21)), 2)
			}),
		}
		messages, _ := e.makeMistakes(t, e.bake(t, model), mistakes...)
		for i, m := range mistakes {
			if !strings.Contains(messages[i], m.want) {
				t.Errorf("got %q, want %q", messages[i], m.want)
			}
		}
	})
}

func TestOptimisedKnight(t *testing.T) {
	model := filepath.Join(testenv.Corpus(t), "models", "KayKitKnight.glb")
	eachEngine(t, func(t *testing.T, e engine) {
		model := served(t, model)
		for _, mode := range meshModes {
			bake := e.bake(t, model, "--mode", mode, "--clip", "Running_A", "--compress", "best")
			scene, pose := take{View: framing(bake.Clips[0].Bounds)}, at(bake.Clips[0].Index, 0.4)
			e.expectMoments(t, scene, bake, model, moment{mode, at(0, 0.4), pose})
			outside.Optimiser{Command: "meshopt"}.Rewrite(t, filepath.Join(bake.Dir, bake.Mesh))
			e.expectMoments(t, scene, bake, model, moment{mode + " after meshopt", at(0, 0.4), pose})
		}
	})
}
