// Package playback is what the commands that play a stored bake share: finding
// the bake, a clip and a time in it, and checking the files that are read.
package playback

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/text"
)

// Open opens the one bake in a folder, or a manifest.
func Open(dirOrManifest string) (*vat.Bake, error) {
	manifests, err := vat.Find(dirOrManifest)
	if err != nil {
		return nil, err
	}
	if count := len(manifests); count > 1 {
		const listed = 5
		if count > listed {
			manifests = append(manifests[:listed], "...")
		}
		return nil, fault.Input.Errorf("%s holds %d bakes; name one of them: %s", dirOrManifest, count, strings.Join(manifests, ", "))
	}
	return vat.Open(manifests[0])
}

// FindClip takes a name or a place in the manifest. A name wins.
func FindClip(m *vat.Manifest, wanted string) (int, error) {
	if i := slices.IndexFunc(m.Clips, func(c vat.Clip) bool { return c.Name == wanted }); i >= 0 {
		return i, nil
	}
	if i, err := strconv.Atoi(wanted); err == nil && i >= 0 && i < len(m.Clips) {
		return i, nil
	}
	var names, listed []string
	for i, clip := range m.Clips {
		names, listed = append(names, clip.Name), append(listed, fmt.Sprintf("%d %q", i, clip.Name))
	}
	return 0, fault.Input.Errorf("the bake has no clip %q%s; it has %s", wanted, text.DidYouMean(wanted, names), text.Join(listed))
}

// Within brings a time of 0 or more into a clip, which repeats or holds its end.
func Within(clip *vat.Clip, seconds float64, repeats bool) float64 {
	if clip.Duration > 0 && repeats {
		return math.Mod(seconds, clip.Duration)
	}
	return min(seconds, clip.Duration)
}

// CheckFiles compares these pages with their checksums, and also a table or an index, and
// the mesh of a bake that was made from a model.
func CheckFiles(ctx context.Context, bake *vat.Bake, pages []int) error {
	read := map[string]bool{bake.Mesh: schema.KindOf(bake.Kind).FromModel}
	for _, page := range pages {
		for _, role := range bake.Textures.FrameRoles() {
			read[bake.Textures.Get(role).Files[page]] = true
		}
	}
	if table := cmp.Or(bake.Textures.Table, bake.Textures.Index); table != nil {
		for _, name := range table.Files {
			read[name] = true
		}
	}
	part := *bake
	part.Checksums = maps.Clone(part.Checksums)
	maps.DeleteFunc(part.Checksums, func(name, _ string) bool { return !read[name] })
	return part.CheckFiles(ctx)
}

// ReadMesh reads a playback mesh that still has its ties to the textures.
func ReadMesh(bake *vat.Bake) (*scene.Mesh, error) {
	mesh, err := scene.ReadMesh(filepath.Join(bake.Dir, bake.Mesh))
	if err != nil {
		return nil, err
	}
	for i, primitive := range mesh.Primitives {
		for _, name := range schema.KindOf(bake.Kind).UVSets(bake.Lookup, bake.Joints, bake.Weights) {
			if primitive.Attributes[name] == nil {
				return nil, fault.Input.Errorf("primitive %d of %s has lost %s, which ties it to the textures: restore the file or bake again",
					i, bake.Mesh, name)
			}
		}
	}
	return mesh, nil
}

// SRGB encodes linear light from 0 to 1, as images and mesh files hold colours.
func SRGB(light float64) float64 {
	if light > 0.0031308 {
		return min(1.055*math.Pow(light, 1/2.4)-0.055, 1)
	}
	return max(12.92*light, 0)
}

// Linear is the inverse of SRGB.
func Linear(encoded float64) float64 {
	if encoded <= 0.04045 {
		return encoded / 12.92
	}
	return math.Pow((encoded+0.055)/1.055, 2.4)
}
