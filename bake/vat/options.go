package vat

import (
	"encoding/json"
	"fmt"

	"github.com/vatbake/vatbake/internal/texfile"
)

// Options records every flag that affects a bake's files, under the flag's
// name in camel case. In a request, a zero field asks for the default.
type Options struct {
	FPS          FrameRate `json:"fps,omitempty"`
	Clips        []string  `json:"clips,omitempty"` // [NAME=]CLIP[@RANGE]
	Scene        string    `json:"scene,omitempty"`
	Nodes        []string  `json:"nodes,omitempty"`
	ExcludeNodes []string  `json:"excludeNodes,omitempty"`
	// Animations are [NAME=]PATH, with paths relative to the manifest once stored.
	Animations []string `json:"animations,omitempty"`
	Mode       Kind     `json:"mode,omitempty"`
	Position   Encoding `json:"position,omitempty"`
	Normal     Encoding `json:"normal,omitempty"`
	Absolute   bool     `json:"absolute,omitempty"`
	Range      string   `json:"range,omitempty"` // "axis" or "uniform"
	Spare      string   `json:"spare,omitempty"`
	Tangents   *bool    `json:"tangents,omitempty"`
	Container  string   `json:"container,omitempty"` // "exr", "png", "ktx2" or "vatz"
	Compress   string   `json:"compress,omitempty"`  // "none", "fast" or "best"
	MaxSize    int      `json:"maxSize,omitempty"`
	Pow2       bool     `json:"pow2,omitempty"`
	MaxError   float64  `json:"maxError,omitempty"` // in the source's units
	MaxBytes   int64    `json:"maxBytes,omitempty"`
	Engine     string   `json:"engine,omitempty"`
	*ParticleOptions

	RecomputeNormals bool     `json:"recomputeNormals,omitempty"`
	MergeClips       bool     `json:"mergeClips,omitempty"`
	CloseLoops       []string `json:"closeLoops,omitempty"` // CLIP[=SECONDS]
	MapJoints        []string `json:"mapJoints,omitempty"`  // FROM=TO

	Sockets []string `json:"sockets,omitempty"`
	Events  []string `json:"events,omitempty"` // CLIP:NAME@TIME
	// SourceEvents is no flag: the baker sets it when it takes events from the source's clips.
	SourceEvents bool      `json:"sourceEvents,omitempty"`
	RootMotion   string    `json:"rootMotion,omitempty"` // NODE[:xz|:xyz]
	Tints        []string  `json:"tints,omitempty"`
	Switches     []string  `json:"switches,omitempty"`
	LODs         []float64 `json:"lods,omitempty"` // shares of the triangles
	NoPlayer     bool      `json:"noPlayer,omitempty"`

	Cache     string  `json:"cache,omitempty"` // a path, as those of Animations are
	Up        string  `json:"up,omitempty"`    // "y" or "z"
	Scale     float64 `json:"scale,omitempty"`
	SourceFPS float64 `json:"sourceFps,omitempty"`
	// Sequence is no flag: the baker sets it to the pattern of a model that is numbered files.
	Sequence string `json:"sequence,omitempty"`
}

// Compact reports whether these options, with their defaults filled in, make a
// bake for a small download: VATZ pages, and a quantised and compressed mesh.
func (o *Options) Compact() bool { return o.Container == string(texfile.VATZ) }

// FrameRate is frames a second, or SourceRate.
type FrameRate float64

// SourceRate gives each clip its own key rate. It is stored as "source".
const SourceRate FrameRate = -1

// MarshalJSON writes a number, or "source".
func (r FrameRate) MarshalJSON() ([]byte, error) {
	if r == SourceRate {
		return []byte(`"source"`), nil
	}
	return json.Marshal(float64(r))
}

// UnmarshalJSON reads a number, or "source".
func (r *FrameRate) UnmarshalJSON(data []byte) error {
	if string(data) == `"source"` {
		*r = SourceRate
		return nil
	}
	if err := json.Unmarshal(data, (*float64)(r)); err != nil {
		return fmt.Errorf(`fps must be a number or "source": %w`, err)
	}
	return nil
}
