package players_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestNoPlayerLeavesOutOnlyThePlayer(t *testing.T) {
	model := gltftest.Rig().Save(t)
	verify := func(bake *vat.Bake) (int, string) {
		var output bytes.Buffer
		return cli.Run(t.Context(), []string{"verify", bake.Dir}, &output, &output), output.String()
	}
	for _, command := range [][]string{
		{"bake", model, "--engine", "three", "--mode", "auto", "--compress", "fast"},
		{"bake", model, "--engine", "godot"},
		{"particles", "--count", "20", "--frames", "3", "--engine", "webgpu"},
	} {
		with, without := makeBake(t, command...), makeBake(t, append(command, "--no-player")...)
		entries, err := os.ReadDir(without.Dir)
		check(t, err)
		if !maps.Equal(with.Checksums, without.Checksums) || len(without.Player) > 0 || len(entries) != len(without.Checksums)+1 {
			t.Errorf("%v wrote %v, with the checksums %v in place of %v", command, entries, without.Checksums, with.Checksums)
		}
		if code, output := verify(without); code != 0 {
			t.Errorf("%v: verify says %s", command, output)
		}

		with.Options.NoPlayer = true
		manifest, err := with.Encode()
		check(t, err)
		check(t, os.WriteFile(filepath.Join(with.Dir, with.Name+".vat.json"), manifest, 0o644))
		if code, output := verify(with); code == 0 || !strings.Contains(output, "noPlayer") {
			t.Errorf("%v: of a manifest that has a player and denies it, verify says %s", command, output)
		}
	}
}
