package scene

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/realpath"
)

// Mesh is a playback mesh, read back.
type Mesh struct {
	Primitives []MeshPrimitive
	Images     int  // in its file
	Compact    bool // whether that is compressed with meshopt
}

// MeshPrimitive is one draw of a playback mesh.
type MeshPrimitive struct {
	Vertices int
	Mode     Mode
	Indices  []uint32 // a list of points, lines or triangles, all in range
	// Attributes has finite values by glTF name, POSITION always among them.
	Attributes map[string][]float32
	Widths     map[string]int // numbers a vertex, by the same names
	Material   Material
	// Looks is a checksum of the whole material, with its images and variants, or
	// empty without one.
	Looks string
}

// Material is the little of a glTF material that a preview draws.
type Material struct {
	BaseColor      [4]float64 // linear
	BaseColorImage []byte     // an encoded image, or nil
	BaseColorUV    string     // the attribute that maps the image; it may be absent
	// BaseColorTransform is KHR_texture_transform as two rows, the identity
	// without it: u' = [0]*u + [1]*v + [2], v' = [3]*u + [4]*v + [5].
	BaseColorTransform [6]float64
	DoubleSided        bool
	AlphaMode          string // OPAQUE, MASK or BLEND
	AlphaCutoff        float64
}

// ReadMesh reads a playback mesh with the checks that Load applies. It reads no
// file outside the mesh's own folder.
func ReadMesh(path string) (*Mesh, error) {
	d, err := source.NewDisk("")
	if err != nil {
		return nil, err
	}
	return readMesh(d, path)
}

func readMesh(d *source.Disk, path string) (*Mesh, error) {
	f := d.Open(context.Background(), path, false)
	in, mesh, sums := &input{f, gltf.Read(f)}, &Mesh{}, digests{}
	if resolved, err := realpath.Existing(path); err == nil {
		d.Root = filepath.Dir(resolved)
	}
	if in.checkStatic(); in.Err != nil {
		return nil, in.Err
	}
	mesh.Images, mesh.Compact = in.Images, in.Compressed
	for _, primitive := range in.Meshes[0].Primitives() {
		if mesh.Primitives = append(mesh.Primitives, in.readMeshPrimitive(&primitive, sums)); in.Err != nil {
			return nil, in.Err
		}
	}
	return mesh, nil
}

// checkStatic refuses a file in which an engine would draw anything other than
// the vertices as they are stored.
func (in *input) checkStatic() {
	const remedy = "it is not a playback mesh; bake again"
	if len(in.Meshes) != 1 || len(in.Meshes[0].Primitives()) == 0 {
		in.Failf("meshes: there is not exactly one with primitives, so %s", remedy)
	}
	drawn := len(in.Nodes) == 1 && in.Nodes[0].Mesh != nil && in.Nodes[0].HiddenBy == "" && in.Nodes[0].Instances == nil &&
		!slices.ContainsFunc(in.Scenes, func(scene source.Scene) bool { return len(scene.Nodes) != 1 })
	for _, from := range in.Nodes {
		if node := in.readNode(&from); from.Skin != nil || node.Matrix != nil || compose(node.Translation, node.Rotation, node.Scale) != identity {
			in.Failf("%s: it has a transform or a skin, so %s", from.Place, remedy)
		}
	}
	if in.Err == nil && (!drawn || len(in.Clips) > 0 || in.Meshes[0].Targets > 0) {
		in.Failf("nodes: its mesh is not drawn exactly once, and still, so %s", remedy)
	}
}

// attributeWidths are those that an attribute may have, by the start of its name.
var attributeWidths = map[string][]int{"POSITION": {3}, "NORMAL": {3}, "TANGENT": {4}, "TEXCOORD": {2}, "COLOR": {3, 4}}

func (in *input) readMeshPrimitive(from *source.Primitive, sums digests) MeshPrimitive {
	p := MeshPrimitive{Attributes: map[string][]float32{}, Widths: map[string]int{}}
	if p.Vertices, _ = in.declaredCounts(from); p.Vertices == 0 {
		in.Failf("%s: it has no POSITION; bake again", from.Place)
		return p
	}
	set := attributeSet{from.Attributes, in, p.Vertices}
	for _, name := range source.SortedKeys(set.Arrays) {
		semantic, _, _ := strings.Cut(name, "_")
		widths, known := attributeWidths[semantic]
		if !known {
			widths = []int{1, 2, 3, 4}
		}
		p.Attributes[name] = set.floats(name, widths...)
		p.Widths[name] = len(p.Attributes[name]) / p.Vertices
	}
	p.Mode, p.Indices = in.readIndices(from, p.Vertices)
	p.Looks = sums.ofLooks(from.Material, from.Variants, &in.Looks) // which loads the material
	p.Material = Material(gltf.PreviewOf(from.Material))
	return p
}
