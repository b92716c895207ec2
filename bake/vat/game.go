package vat

// TracksSuffix follows a bake's name in the name of its file of tracks.
const TracksSuffix = ".vat.bin"

// Game is what a bake holds beside its motion. docs/format-game.md is its specification.
type Game struct {
	// Tracks is the file of float32 numbers that sockets and root motion point into.
	Tracks  string   `json:"tracks,omitempty"`
	Sockets []Socket `json:"sockets,omitempty"`
	// Tint has the primitives of the mesh that take an instance's colour. Without it, all do.
	Tint     []int    `json:"tint,omitempty"`
	Switches []Switch `json:"switches,omitempty"`
	LODs     []LOD    `json:"lods,omitempty"`
}

// ClipGame is the like of Game for one clip.
type ClipGame struct {
	Events     []Event     `json:"events,omitempty"`
	RootMotion *RootMotion `json:"rootMotion,omitempty"`
}

// Socket is a node whose transform can be read at any time.
type Socket struct {
	Name string `json:"name"`
	Node int    `json:"node"`
	// First is where its matrices start among the tracks, unless the bake is a rig.
	First *int `json:"first,omitempty"`
	// In a rig, its matrix is that of Joint times Offset.
	Joint  *int           `json:"joint,omitempty"`
	Offset *[3][4]float64 `json:"offset,omitempty"`
}

// Event is a named moment.
type Event struct {
	Name string  `json:"name"`
	Time float64 `json:"time"` // seconds from the clip's start
}

// RootMotion is Keys at even times, of x, y, z and a turn about Y, from First among the tracks.
type RootMotion struct {
	First int `json:"first"`
	Keys  int `json:"keys"`
}

// Switch is a part that each instance can hide.
type Switch struct {
	Name       string `json:"name"`
	Node       int    `json:"node"`
	Primitives []int  `json:"primitives"` // of the mesh
}

// LOD is a simpler mesh for the same textures.
type LOD struct {
	Mesh      string  `json:"mesh"`
	Share     float64 `json:"share"` // as it was asked for
	Triangles int     `json:"triangles"`
	// Error is the farthest that it is from the full mesh in any clip, in the source's units.
	Error float64 `json:"error"`
}
