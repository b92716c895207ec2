package obj

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/bake/scene/internal/words"
)

// material is one newmtl of a library.
type material struct {
	name, image string
	color       []float64
	opacity     float64
}

// readMaterials adds the materials of frames' libraries. Of one name, the first counts.
func readMaterials(ctx context.Context, cache *source.Cache, frames []outline) error {
	cache.Materials = map[string]*source.Material{}
	tried := map[string]bool{}
	for _, frame := range frames {
		for names := frame.libraries; len(names) > 0; names = names[1:] {
			name := strings.Trim(names[0], `"`)
			if tried[name] {
				continue
			}
			tried[name] = true
			_, path, err := frame.Disk.Fetch(frame.Path, name)
			// A line may hold one name with spaces, or several names.
			if several := strings.Fields(name); err != nil && strings.Count(strings.ToLower(name), ".mtl") > 1 && len(several) > 1 {
				names = append(slices.Clip(names), several...)
				continue
			}
			if err != nil || path == "" {
				const most = 100 // as for a model's warnings
				if err != nil && len(cache.Warnings) < most {
					cache.Warnings = append(cache.Warnings, source.Printable(frame.Path+": mtllib "+err.Error()+" (the bake goes on without these materials)"))
				}
				continue
			}
			library := frame.Disk.Open(ctx, path, false)
			library.Run(func() { addLibrary(library, cache.Materials) })
			if cache.Warnings = append(cache.Warnings, library.Warnings...); library.Err != nil {
				return library.Err
			}
		}
	}
	return nil
}

func addLibrary(library *source.File, materials map[string]*source.Material) {
	list, err := parseLibrary(words.New(library.Data))
	if err != nil {
		library.Warnf("%v (the bake goes on without the rest of it)", err)
	}
	textures := map[string]*source.Texture{}
	for _, m := range list {
		if materials[m.name] != nil {
			continue
		}
		texture, known := textures[m.image]
		if !known && m.image != "" {
			if image := library.ReadImage("newmtl "+source.Quote(m.name), "", m.image, nil); image != nil {
				texture = &source.Texture{Fields: source.Fields{"source": image}}
			}
			textures[m.image] = texture
		}
		made := &source.Material{Order: len(materials)}
		pbr := source.Fields{"metallicFactor": 0.0}
		if texture != nil { // it takes the colour's place: Maya writes black beside an image
			m.color, pbr["baseColorTexture"], made.UVSets = []float64{1, 1, 1}, source.Fields{"index": texture}, []int{0}
		}
		pbr["baseColorFactor"] = []any{m.color[0], m.color[1], m.color[2], m.opacity}
		if made.Fields = (source.Fields{"name": m.name, "doubleSided": true, "pbrMetallicRoughness": pbr}); m.opacity < 1 {
			made.Fields["alphaMode"] = "BLEND"
		}
		materials[m.name] = made
	}
}

func parseLibrary(s *words.Scanner) (list []*material, err error) {
	m, hasDissolve := new(material), false
	share := func() float64 { return min(max(s.Number(), 0), 1) }
	for s.NextLine() {
		before := *m
		switch strings.ToLower(string(s.Word())) {
		case "newmtl":
			m, hasDissolve = &material{name: source.Printable(string(s.Rest())), color: []float64{1, 1, 1}, opacity: 1}, false
			list = append(list, m)
		case "kd":
			if m.color = slices.Repeat([]float64{share()}, 3); s.More() {
				m.color[1], m.color[2] = share(), share()
			}
		case "d":
			m.opacity, hasDissolve = share(), true
		case "tr":
			if !hasDissolve {
				m.opacity = 1 - share()
			}
		case "map_kd":
			m.image = imageName(s)
		}
		if s.Err != nil {
			*m = before
		}
	}
	return list, s.Err
}

// imageName passes over a map's options, each of which takes a word and up to two more numbers.
func imageName(s *words.Scanner) string {
	for s.More() && s.Text[s.At] == '-' {
		s.Word()
		s.Word()
		for range 2 {
			before := *s
			if _, err := strconv.ParseFloat(string(s.Word()), 64); err != nil {
				*s = before
			}
		}
	}
	return strings.Trim(string(s.Rest()), `"`)
}
