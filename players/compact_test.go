package players_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/outside"
	"github.com/vatbake/vatbake/internal/testenv"
)

func expectUnpacked(t *testing.T, args ...string) {
	t.Helper()
	var answer struct {
		Checked   int
		Differing []string
	}
	check(t, json.Unmarshal(runTool(t, "node", append([]string{"testdata/unpack.js"}, args...)...), &answer))
	if answer.Checked == 0 || len(answer.Differing) > 0 {
		t.Errorf("of %d cases, these differ: %q", answer.Checked, answer.Differing)
	}
}

func TestWebMeshoptDecoderAgreesWithMeshoptimizer(t *testing.T) {
	testenv.NodePackage(t, "meshoptimizer")
	samples := runTool(t, "node", testenv.Path(t, "internal", "meshopt", "testdata", "encode.js"))
	expectUnpacked(t, "meshopt", writeTemp(t, "samples.json", string(samples)))
}

// None of these bakes takes its texels from the snapped mesh, so they are those of a plain one.
func TestVATZPagesUnpackToTheTexelsOfKTX2(t *testing.T) {
	testenv.NodePackage(t, "ktx-parse")
	pairs := []string{"vatz"}
	for flags, build := range map[string]func(*testing.T, ...string) *vat.Bake{
		"--absolute --fps 20":                          bakeCreature,
		"--absolute --position unorm16 --max-size 200": bakeCreature,
		"--mode bone --fps 30 --pow2":                  bakeCreature,
		"--frames 40 --position f32":                   bakeSparks,
	} {
		plain := build(t, strings.Fields("--engine webgpu "+flags)...)
		for _, level := range []string{"fast", "best"} {
			packed := build(t, strings.Fields("--engine webgpu --compress "+level+" "+flags)...)
			for _, role := range plain.Textures.Roles() {
				for page, file := range packed.Textures.Get(role).Files {
					pairs = append(pairs, filepath.Join(packed.Dir, file), filepath.Join(plain.Dir, plain.Textures.Get(role).Files[page]))
					got, _, _, err := packed.ReadRGBA(role, page)
					check(t, err)
					if want, _, _, _ := plain.ReadRGBA(role, page); !bytes.Equal(got, want) {
						t.Errorf("%s, %s: Go reads other texels from %s", flags, level, file)
					}
				}
			}
		}
	}
	expectUnpacked(t, pairs...)
}

// copyOf returns a bake whose files may be changed.
func copyOf(t *testing.T, bake *vat.Bake) *vat.Bake {
	copied := *bake
	copied.Dir = t.TempDir()
	check(t, os.CopyFS(copied.Dir, os.DirFS(bake.Dir)))
	return &copied
}

func TestWebGPUPlayerPlaysCompactAndOptimisedBakes(t *testing.T) {
	for _, mode := range []string{"vertex", "bone", "rig"} {
		t.Run(mode, func(t *testing.T) {
			args := []string{"bake", testenv.Path(t, "testdata", "creature.glb"), "--clip", "Walk", "--clip", "Jump", "--engine", "webgpu", "--mode", mode}
			s, plain, compact := newSite(t), makeBake(t, args...), makeBake(t, append(args, "--compress", "best")...)
			_, own := shoot(compact, "")
			takes := []take{own}
			for _, optimiser := range outside.Optimisers {
				copied := copyOf(t, plain)
				optimiser.Rewrite(t, filepath.Join(copied.Dir, copied.Mesh))
				_, told := shoot(plain, s.add(copied)+".json")
				takes = append(takes, told)
			}
			results := drawInChromium(t, s.add(compact), takes...)
			expectPictures(t, compact, results[0])
			for i, optimiser := range outside.Optimisers {
				t.Run(optimiser.Command, func(t *testing.T) {
					if got := results[1+i]; optimiser.Refusal == "" {
						expectPictures(t, plain, got)
					} else if !strings.Contains(got.Error, optimiser.Refusal) {
						t.Errorf("got %q, want %q", got.Error, optimiser.Refusal)
					}
				})
			}
		})
	}
}
