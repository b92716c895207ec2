package bake_test

import (
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/sprites"
	"github.com/vatbake/vatbake/verify"
)

// lookJob has a sound image and a cut one beside its file. The look starts on line 5.
func lookJob(t *testing.T, look string) bake.EffectJob {
	t.Helper()
	dir, image := t.TempDir(), sprites.PNG("star")
	for name, data := range map[string][]byte{
		"a.toml": []byte("duration = 0.1\n[emit]\nburst = 4\n[look]\n" + look), "own.png": image, "cut.png": image[:len(image)/2],
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return bake.EffectJob{File: filepath.Join(dir, "a.toml"), Dir: t.TempDir()}
}

func TestABadLookIsRefusedWithItsLine(t *testing.T) {
	for look, want := range map[string]string{
		"blend = 'screen'": "look.blend", "size = []": "look.size", "size = 0": "look.size", "size = nan": "look.size", "size = 'big'": "look.size",
		"color = [1, 0, 0]": "look.color", "color = 'red'": "look.color", "opacity = [0, 2]": "look.opacity", "spin = 9\nstretch = 1": "look.spin",
		"sprite = 'puf'": "look.sprite", "sprite = 'lost.png'": "look.sprite", "sprite = 'cut.png'": "look.sprite",
		"flipbook = [2, 2]": "look.flipbook", "sprite = 'own.png'\nflipbook = [3, 1]": "look.sprite",
	} {
		job := lookJob(t, look)
		if err := job.Validate(); err == nil || !strings.Contains(err.Error(), "a.toml:5: "+want) {
			t.Errorf("%s: %v", look, err)
		}
	}
}

func TestVerifyFindsAFaultInALook(t *testing.T) {
	swap := func(data []byte, vouch bool) func(*vat.Bake) error {
		return func(b *vat.Bake) error {
			if vouch {
				b.Checksums[b.Sprite] = vat.Checksum(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
			}
			return os.WriteFile(filepath.Join(b.Dir, b.Sprite), data, 0o644)
		}
	}
	const own = "sprite = 'own.png'\nflipbook = [2, 2]"
	for _, c := range []struct {
		look, want string
		plant      func(*vat.Bake) error
	}{
		{"size = [1, 2]", "look.size", func(b *vat.Bake) error { b.Look.Size[1] = 2.001; return nil }},
		{"color = '#102030'", "look.color", func(b *vat.Bake) error { b.Look.Color[0] = "#102031"; return nil }},
		{"", "look.blend", func(b *vat.Bake) error { b.Look.Blend = "alpha"; return nil }},
		{own, "look.flipbook", func(b *vat.Bake) error { b.Look.Flipbook[0] = 4; return nil }},
		{"", `not the sprite "disc"`, swap(sprites.PNG("puff"), true)},
		{own, "a.sprite.png", swap(sprites.PNG("puff"), false)},
		{own, "a.sprite.png", swap(sprites.PNG("star")[:100], true)},
	} {
		job := lookJob(t, c.look)
		if _, err := bake.Effect(t.Context(), nil, job, bake.Workgroups{}); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(job.Dir, "a"+vat.ManifestSuffix)
		if _, err := verify.Stored(t.Context(), path, verify.StoredOptions{}); err != nil {
			t.Fatal(err)
		}
		stored, err := vat.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		plantErr := c.plant(stored)
		manifest, encodeErr := stored.Encode()
		if err := errors.Join(plantErr, encodeErr, os.WriteFile(path, manifest, 0o644)); err != nil {
			t.Fatal(err)
		}
		if _, err := verify.Stored(t.Context(), path, verify.StoredOptions{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want a failure that names %s, got %v", c.want, err)
		}
	}
}
