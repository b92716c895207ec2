package scene

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
)

// FrameMesh is the triangles of all objects in one frame of a cache. It may be empty.
// The caller must not change it.
type FrameMesh struct {
	Positions, Normals []float32 // 3 a vertex; normals have unit length
	Indices            []uint32  // 3 a triangle
	// LeftOut names what else the frame has: "UVs", "colours", "materials" or "points".
	LeftOut []string
}

// Changes says which frame first makes a cache Remeshed, and how.
func (c *Cache) Changes() string { return c.stream.changes }

// FrameMesh reads a frame of a scene whose Cache has faces. Normals are the file's, unless
// it has none or recompute is set; then they follow the faces, and hard edges stay.
func (s *Scene) FrameMesh(frame int, recompute bool) (*FrameMesh, error) {
	c, mesh := s.Cache, &FrameMesh{}
	if c.Flow == Deforming {
		read := c.Frame(frame)
		mesh.Positions, mesh.Normals, mesh.Indices = read.Positions, read.Normals(), c.shading.triangles
		for _, part := range s.Parts {
			mesh.leaveOut(len(part.uvs) > 0, len(part.colors) > 0, part.material != s.Parts[0].material, part.mode != Triangles)
		}
		return mesh, c.Err()
	}
	objects, err := c.stream.placed(frame)
	for i := 0; i < len(objects) && err == nil; i++ {
		if object := &objects[i]; object.Surface == nil {
			mesh.leaveOut(false, false, false, len(object.Positions) > 0)
		} else if err = mesh.add(object, &c.stream.space, recompute); err != nil {
			err = fmt.Errorf("%s: %w; export it again", c.stream.describe(frame), err)
		}
	}
	return mesh, fault.Input.Wrap(err)
}

func (m *FrameMesh) leaveOut(uvs, colors, materials, points bool) {
	for i, name := range [...]string{"UVs", "colours", "materials", "points"} {
		if [...]bool{uvs, colors, materials, points}[i] && !slices.Contains(m.LeftOut, name) {
			m.LeftOut = append(m.LeftOut, name)
		}
	}
}

// add gives an object one vertex for each place and normal, even if its faces share no points.
func (m *FrameMesh) add(object *source.Object, space *affine, recompute bool) error {
	s, err := newSplitter(object, nil)
	if err != nil {
		return err
	}
	whole, stated := s.Surface, source.Values{}
	m.leaveOut(whole.UVs.Numbers != nil, whole.Colors.Numbers != nil, len(whole.Materials) > 1, false)
	corners := make([]uint32, len(whole.Corners))
	if object.Normals != nil && !recompute {
		if stated, err = object.Normals(); err != nil {
			return err
		}
		s.shadeBy(&stated)
		welded := s.weld()
		for corner, point := range whole.Corners {
			corners[corner] = uint32(welded[point])
		}
	} else {
		s.shadeByCreases()
		for corner, first := range s.shades {
			corners[corner] = whole.Corners[first]
		}
	}
	s.Surface = &source.Surface{Sides: whole.Sides, Corners: corners}
	const mostSteps = 1 << 30 // of cutting polygons, which only a hostile file comes near
	steps := 0
	for _, p := range s.split(func(more int) bool { steps += more; return steps < mostSteps }) {
		m.addPiece(p, s.points, func(v int) vector {
			return space.direction(elementAt(&stated, int(whole.Corners[p.corners[v]]), int(p.corners[v]), 3))
		})
	}
	return source.Limit(steps, mostSteps-1, "steps to cut its polygons")
}

// addPiece takes the normal of the faces where the stated one is zero.
func (m *FrameMesh) addPiece(p *piece, points []float32, stated func(vertex int) vector) {
	first, faces := len(m.Positions)/3, shading{count: len(p.points), triangles: p.indices}
	m.Positions, m.Normals = slices.Grow(m.Positions, 3*len(p.points)), append(m.Normals, make([]float32, 3*len(p.points))...)
	for v, point := range p.points {
		m.Positions, faces.groups = append(m.Positions, points[3*point:][:3]...), append(faces.groups, int32(v))
	}
	for v, sum := range faces.faceSums(m.Positions[3*first:]) {
		if own := stated(v); own.length() > 0 && own.length() < 1e300 {
			sum = own
		}
		sum.unitOr(vector{0, 1, 0}).store(m.Normals, 3, first+v)
	}
	m.Indices = slices.Grow(m.Indices, len(p.indices))
	for _, index := range p.indices {
		m.Indices = append(m.Indices, uint32(first)+index)
	}
}

// cornerMaterial is the one that draws all of a cache's frames: that of its first part, or
// the only one that its files describe, unless that needs UVs.
func (s *Scene) cornerMaterial() *source.Material {
	var only *source.Material
	if len(s.Parts) > 0 {
		only = s.Parts[0].material
	} else if described := s.Cache.stream.Materials; len(described) == 1 {
		only = described[source.SortedKeys(described)[0]]
	}
	if loadMaterial(only); only != nil && len(only.UVSets) > 0 {
		only = nil
	}
	return cmp.Or(only, &source.Material{Fields: source.Fields{"doubleSided": true, "pbrMetallicRoughness": source.Fields{"metallicFactor": 0}}})
}

// CornerLooks returns the MeshPrimitive.Looks of what WriteCorners writes.
func (s *Scene) CornerLooks() string { return digests{}.ofLooks(s.cornerMaterial(), nil, &s.looks) }

// WriteCorners writes a playback mesh as a GLB, with a vertex for each corner of a frame's
// triangles. The lookup has 2 numbers a corner, and becomes TEXCOORD_1.
func (s *Scene) WriteCorners(w io.Writer, frame *FrameMesh, lookup []float32, normals, compact bool) error {
	material, count := s.cornerMaterial(), len(frame.Indices)
	mesh := gltf.NewWriter(s.looks, []*source.Material{material})
	mesh.Compact = compact
	var attributes []gltf.Attribute
	add := func(name string, width int, values []float32) {
		attributes = append(attributes, gltf.Attribute{Name: name, Width: width, Runs: [][]float32{values}})
	}
	byCorner := func(values []float32) []float32 {
		gathered := make([]float32, 0, 3*count)
		for _, index := range frame.Indices {
			gathered = append(gathered, values[3*index:][:3]...)
		}
		return gathered
	}
	if add("POSITION", 3, byCorner(frame.Positions)); normals {
		add("NORMAL", 3, byCorner(frame.Normals))
	}
	add(source.UVName(0), 2, make([]float32, 2*count))
	add(source.UVName(1), 2, lookup)
	indices := make([]uint32, count)
	for i := range indices {
		indices[i] = uint32(i)
	}
	mesh.Add(source.Triangles, count, attributes, indices, material, nil)
	return mesh.Finish(w)
}
