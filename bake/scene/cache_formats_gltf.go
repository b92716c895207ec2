package scene

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/sequence"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/realpath"
)

// openModels is the sequence.Format of models, each of which shows one frame at rest. It
// takes materials from the first and the last frames that show anything.
func openModels(ctx context.Context, files []source.CacheFile, cache *source.Cache) (sequence.Reader, error) {
	listed := map[string]bool{}
	for _, file := range files {
		for _, path := range file.Disk.Referred(file.Path, formatOf(file.Path).uris) {
			resolved, _ := realpath.Existing(path)
			if handle, _, err := file.Disk.Stream(path); err == nil && handle.Close() == nil && !listed[resolved] {
				listed[resolved], cache.Files = true, append(cache.Files, path)
			}
		}
	}
	cache.Materials, cache.Looks.Extensions = map[string]*source.Material{}, map[string]bool{}
	err := sequence.FromBothEnds(ctx, files, func(file source.CacheFile) (shows bool, err error) {
		l, err := loadFrame(ctx, file)
		if err != nil {
			return false, err
		}
		for material, name := range materialNames(l.scene) {
			if cache.Materials[name] == nil {
				loadMaterial(material)
				cache.Materials[name] = material
			}
		}
		if slices.ContainsFunc(l.scene.Parts, func(part Part) bool { return part.mode == Lines }) {
			l.Warnf("its lines are left out")
		}
		cache.Looks.Copyright = cmp.Or(cache.Looks.Copyright, l.Looks.Copyright)
		maps.Copy(cache.Looks.Extensions, l.Looks.Extensions)
		cache.Warnings = append(cache.Warnings, l.Warnings...)
		return len(l.scene.Parts) > 0, l.Err
	})
	return func(file source.CacheFile) ([]source.Object, error) {
		l, err := loadFrame(context.WithoutCancel(ctx), file)
		if err != nil {
			return nil, err
		}
		return l.scene.objectsAtRest(), nil
	}, err
}

// loadFrame reads a model's parts, of which it may have none, but not its clips or images.
func loadFrame(ctx context.Context, file source.CacheFile) (*loader, error) {
	l := &loader{input: readInput(file.Disk.Fresh().Open(ctx, file.Path, false)), scene: &Scene{}, geometries: map[geometryKey]*Geometry{}}
	l.Run(l.readNodes, l.linkParents, l.orderNodes, l.readSkins, func() {
		nodes, _ := l.chooseNodes()
		l.checkTotals(nodes)
		for _, node := range nodes {
			l.Run(func() { l.addParts(node) })
		}
	}, l.checkRestPose)
	if l.Err != nil {
		return nil, cmp.Or(ctx.Err(), file.Wrap(errors.New(strings.TrimPrefix(l.Err.Error(), source.Printable(file.Path)+": "))))
	}
	return l, nil
}

// materialNames names the materials of the parts, since frames can share them only by name.
func materialNames(s *Scene) map[*source.Material]string {
	names, taken := map[*source.Material]string{}, source.Names{}
	for _, part := range s.Parts {
		if m := part.material; m != nil && names[m] == "" {
			name, _ := m.Fields["name"].(string)
			names[m] = taken.Unique(cmp.Or(source.Printable(name), "material "+strconv.Itoa(m.Order)))
		}
	}
	return names
}

// objectsAtRest has an object for each part. A scale of zero hides one.
func (s *Scene) objectsAtRest() (objects []source.Object) {
	if len(s.Parts) == 0 {
		return nil
	}
	vanished := make([]bool, len(s.Nodes))
	for _, i := range parentsFirst(s.Nodes) {
		node := &s.Nodes[i]
		vanished[i] = node.Matrix == nil && node.Scale == [3]float64{} || node.Parent >= 0 && vanished[node.Parent]
	}
	pose, mirrored, materials, names := s.RestPose(), s.MirroredAtRest(), materialNames(s), source.Names{}
	for i, part := range s.Parts {
		name, from, to := names.Unique(s.Nodes[part.Node].Name), 3*part.Offset, 3*(part.Offset+part.Vertices)
		object := source.Object{Name: name, Positions: pose.Positions[from:to:to]}
		switch {
		case part.mode == Lines || vanished[part.Node] && part.Skin < 0:
			continue
		case part.mode == Points:
			object.Colors = part.opaqueColors()
		default:
			corners := slices.Clone(part.indices)
			for corner := 0; mirrored[i] && corner < len(corners); corner += 3 {
				corners[corner+1], corners[corner+2] = corners[corner+2], corners[corner+1]
			}
			object.Topology = source.Topology(part.Vertices, source.Memory(corners))
			object.Surface = func() (*source.Surface, error) { return part.frameSurface(corners, materials[part.material]), nil }
			if part.HasNormals {
				object.Normals = func() (source.Values, error) { return source.Values{Numbers: slices.Clone(pose.Normals[from:to])}, nil }
			}
		}
		objects = append(objects, object)
	}
	return objects
}

func (g *Geometry) frameSurface(corners []uint32, material string) *source.Surface {
	s := &source.Surface{Sides: slices.Repeat([]uint32{3}, len(corners)/3), Corners: slices.Clone(corners)}
	if s.Colors.Numbers = g.opaqueColors(); len(g.uvs) > 0 {
		s.UVs.Numbers = slices.Clone(g.uvs[0])
	}
	if material != "" {
		s.Material, s.Materials = make([]uint32, len(s.Sides)), []string{material}
	}
	return s
}

// opaqueColors gives the first set an alpha of 1 if it has none.
func (g *Geometry) opaqueColors() []float32 {
	if len(g.colors) == 0 {
		return nil
	}
	colors, width := slices.Repeat([]float32{1}, 4*g.Vertices), len(g.colors[0])/g.Vertices
	for i := range g.Vertices {
		copy(colors[4*i:], g.colors[0][width*i:][:width])
	}
	return colors
}
