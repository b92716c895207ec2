package players

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
)

// view is what an editor's templates are filled in from.
type view struct {
	*vat.Manifest
	// Decoder is the bake's decoder, with the engine's vatFetch.
	Decoder string
	// ID is an identifier that no other bake has.
	ID string
}

// page is one texture file.
type page struct {
	Role   vat.Role
	Index  int
	Height int
	File   string
}

// Name is the page's name in shaders and scripts, such as position0.
func (p page) Name() string { return string(p.Role) + strconv.Itoa(p.Index) }

// Condition tests vatFetch's arguments for this page.
func (p page) Condition() string {
	return fmt.Sprintf("role == %s && page == %d", constantName(string(p.Role)), p.Index)
}

// Pages lists every texture file of the bake.
func (v view) Pages() []page {
	var pages []page
	for _, role := range v.Textures.Roles() {
		for i, file := range v.Textures.Get(role).Files {
			pages = append(pages, page{Role: role, Index: i, Height: v.PageFormat(role).Height, File: file})
		}
	}
	return pages
}

// Particles reports whether the mesh is cards that must face the camera.
func (v view) Particles() bool { return !schema.KindOf(v.Kind).FromModel }

// Slots reports whether the bake may have textures of sizes and colours.
func (v view) Slots() bool { return hasSlots(v.Manifest) }

// Bones reports whether the mesh has joints and weights in place of a lookup.
func (v view) Bones() bool { return schema.KindOf(v.Kind).Skinned }

// Flat reports whether normals must come from the faces, none being baked.
func (v view) Flat() bool {
	return v.Textures.Normal == nil && slices.Contains(schema.KindOf(v.Kind).Optional, string(vat.RoleNormal))
}

// Sets numbers the UV sets that hold the lookup, or the joints and the weights.
func (v view) Sets() []int {
	var sets []int
	for _, name := range uvSets(v.Manifest) {
		set, _ := uvNumber(name) // Check has passed it
		sets = append(sets, set)
	}
	return sets
}

// files fills each template FOLDER/player.EXT into a file NAME.vat.EXT, with the
// vatFetch of FOLDER/fetch.LANGUAGE.
func (v view) files(name, folder string, l language, extensions ...string) ([]File, error) {
	fetch, err := fill(folder+"/fetch."+l.extension, v)
	if err != nil {
		return nil, err
	}
	if v.Decoder, err = l.decoder(v.Manifest, fetch); err != nil {
		return nil, err
	}
	var files []File
	for _, extension := range extensions {
		text, err := fill(folder+"/player."+extension, v)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Name: name + ".vat." + extension, Data: []byte(text)})
	}
	return files, nil
}

func godotFiles(m *vat.Manifest, name string) ([]File, error) {
	v := view{Manifest: m}
	files, err := v.files(name, "godot", glsl, "gdshader", "gd", "glb.import")
	if err != nil {
		return nil, err
	}
	for _, page := range v.Pages() {
		files = append(files, File{Name: page.File + ".import", Data: []byte(source("templates/godot/texture.import"))})
	}
	return files, nil
}

// godotUV names the shader input in which Godot's glTF importer puts a UV set.
func godotUV(set int) string {
	if set < 2 {
		return [...]string{"UV", "UV2"}[set]
	}
	return fmt.Sprintf("CUSTOM%d.%s", set/2-1, [...]string{"xy", "zw"}[set%2])
}

func unityFiles(m *vat.Manifest, name string) ([]File, error) {
	id, err := identifier(m, name)
	if err != nil {
		return nil, err
	}
	return view{Manifest: m, ID: id}.files(name, "unity", hlsl, "shader", "hlsl", "cs")
}

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier names a bake's class and shader, which share one namespace with
// the whole project. The manifest is hashed too, since bakes in different
// folders may have the same name.
func identifier(m *vat.Manifest, name string) (string, error) {
	content := *m
	content.Player, content.PlayerChecksums = nil, nil
	data, err := json.Marshal(content)
	sum := sha256.Sum256(append(data, name...))
	return fmt.Sprintf("Vat_%.40s_%x", notInIdentifier.ReplaceAllString(name, "_"), sum[:4]), err
}

func unrealFiles(m *vat.Manifest, name string) ([]File, error) {
	return view{Manifest: m}.files(name, "unreal", hlsl, "ush", "py")
}
