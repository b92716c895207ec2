// Package source has the plain structs that the reader of every input format
// fills, and what readers share: the disk, images and messages.
//
// A reader decodes its own container safely, and converts to the space and units
// of package scene, which checks everything else. Each Place is the file's own
// name for an object, for messages. Functions put off work until the scene needs
// it, so that a fault in what is not baked does no harm.
package source

import (
	"math"
	"strconv"
)

// MaxInfluences is scene.MaxInfluences.
const MaxInfluences = 64

// Model is what a file holds. Indices refer to its own lists.
type Model struct {
	Nodes  []Node
	Scenes []Scene // without any, every node is drawn
	Scene  *int    // the default; nil for the first
	Meshes []Mesh
	Skins  []Skin
	Clips  []Clip
	Looks  Looks
	// Images counts those in the file, used or not. Compressed is whether it needs meshopt.
	Images     int
	Compressed bool
}

// Scene is a choice of root nodes.
type Scene struct {
	Place, Name string
	Nodes       []int
}

// Node is one transform of the hierarchy.
type Node struct {
	Place, Name string
	Children    []int
	Mesh, Skin  *int
	// Each of these may be nil. Weights then come from the mesh.
	Translation, Rotation, Scale, Matrix, Weights []float64

	HiddenBy  string      // the feature that hides it, or empty
	Instances *Attributes // TRANSLATION, ROTATION and SCALE of each copy; nil for one
	// Helper marks a node that the reader put above its only child, for a transform
	// that one node cannot hold. A model may lack it.
	Helper bool
}

// Skin lists the nodes that JOINTS_n refer to.
type Skin struct {
	Place       string
	Joints      []int
	InverseBind Ref // nil for identities
}

// Mesh is what a node draws.
type Mesh struct {
	Place, Name string
	Targets     int                // morph targets of each primitive that has any
	Weights     []float64          // nil for zeros
	TargetNames []string           // may be nil
	Primitives  func() []Primitive // called for each use, so it should keep its result
}

// Primitive is vertices that are drawn with one material.
type Primitive struct {
	Place string
	Mode  int
	// Attributes go by the names that users know: POSITION, NORMAL, TANGENT,
	// TEXCOORD_n, COLOR_n, JOINTS_n and WEIGHTS_n in fours, and any of the file's own.
	Attributes Attributes
	Indices    Ref          // nil for the vertices in order
	Targets    []Attributes // offsets of POSITION, NORMAL and TANGENT
	Material   *Material    // may be nil
	Variants   []Variant
}

// The modes of a primitive, numbered as in OpenGL.
const (
	Points = iota
	Lines
	LineLoop
	LineStrip
	Triangles
	TriangleStrip
	TriangleFan
)

// Attributes are named arrays of one length.
type Attributes struct {
	Place  string
	Arrays map[string]Ref
}

// UVName names a UV set among Attributes.
func UVName(set int) string { return "TEXCOORD_" + strconv.Itoa(set) }

// Clip is one animation.
type Clip struct {
	Place, Name string
	Channels    []Channel
	Rate        float64 // the file's frames a second, or 0 if it states none
	Events      []Event
}

// Event converts to scene.Event.
type Event struct {
	Name string
	Time float64
}

// StepSlack is scene.StepSlack.
func StepSlack(time float64) float64 {
	const fiveDecimals, fourFloat32Steps = 1e-5, 0x1p-21
	return fiveDecimals + fourFloat32Steps*math.Abs(time)
}

// Channel is the keys of one property of one node.
type Channel struct {
	Place, KeysPlace string // of what is animated, and of the keys
	Skip             string // why it cannot be baked, if so. Its times still count.
	Node             int
	Path             string // translation, rotation, scale, weights or visible
	Weight           *int   // the one morph weight that it animates; nil for all
	Interpolation    string // STEP, LINEAR or CUBICSPLINE
	Times, Values    Ref    // morph weights have a Width of 1
}

// Ref finds an array without decoding it. It is told the widths that would do,
// so that it may refuse others in the file's own words.
type Ref func(widths ...int) Array

// Array is Count elements of Width numbers. The scene holds Count against its
// limits before it decodes them, and never changes what it gets.
type Array struct {
	Place, Use   string // of the numbers, and of what refers to them
	Count, Width int
	Floats       func() []float32
	Integers     func() []uint32 // needed for indices and joints only
}
