package bake

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
)

// Report describes a finished bake, or one that failed its check.
type Report struct {
	Name string `json:"name"`
	// Manifest is the manifest's path, and empty if nothing was stored.
	Manifest string       `json:"manifest,omitempty"`
	Kind     vat.Kind     `json:"kind"`
	Adapter  *gpu.Adapter `json:"adapter"` // nil on the CPU
	// Workgroups has the shapes that ran.
	Workgroups Workgroups `json:"workgroups,omitzero"`
	Vertices   int        `json:"vertices"` // or particles
	Frames     int        `json:"frames"`
	Clips      int        `json:"clips"`
	Files      []string   `json:"files"`
	FileBytes  int64      `json:"fileBytes"`
	// TextureBytes is the GPU memory that the textures take in an engine.
	TextureBytes int64          `json:"textureBytes"`
	Verify       *verify.Report `json:"verify"` // nil when the check was off
	Budget       *Budget        `json:"budget,omitempty"`
	LODs         []vat.LOD      `json:"lods,omitempty"`
	Warnings     []string       `json:"warnings"`
	// Notes say how the clips of other files were fitted to the model.
	Notes []string `json:"notes,omitempty"`
	// Hint names a mode that would make the bake several times smaller.
	Hint    string   `json:"hint,omitempty"`
	Timings []Timing `json:"timings"`
	Seconds float64  `json:"seconds"`
}

func newReport(name string, m *vat.Manifest, device *gpu.Device) *Report {
	report := &Report{
		Name: name, Kind: m.Kind, Frames: m.Frames(), Clips: len(m.Clips),
		TextureBytes: m.TextureBytes(), Files: []string{}, Warnings: []string{}, Timings: []Timing{},
	}
	for _, part := range m.Parts {
		report.Vertices += part.Vertices
	}
	if report.Vertices = cmp.Or(report.Vertices, m.Elements); device != nil {
		report.Adapter = &device.Adapter
	}
	return report
}

// add takes in the pipeline's result.
func (r *Report) add(result *run.Result, dir string, stored bool) {
	r.Verify = result.Check
	if r.Warnings = append(r.Warnings, result.Warnings...); stored {
		r.listFiles(dir, result.Manifest)
		r.FileBytes = result.FileBytes
	}
}

// listFiles lists every file of a stored bake, the manifest first.
func (r *Report) listFiles(dir string, m *vat.Manifest) {
	r.Files = slices.Concat([]string{r.Name + vat.ManifestSuffix}, slices.Sorted(maps.Keys(m.Checksums)), m.Player)
	r.Manifest, r.LODs = filepath.Join(dir, r.Files[0]), m.LODs
}

func (r *Report) setTimings(clock *run.Clock, elapsed time.Duration) {
	r.Seconds = elapsed.Seconds()
	for _, timing := range clock.Timings {
		r.Timings = append(r.Timings, Timing(timing))
	}
}

// Timing is the time that one stage took.
type Timing struct {
	Stage   string  `json:"stage"`
	Seconds float64 `json:"seconds"`
	// Overlapped marks a sum over work that ran side by side within other stages.
	Overlapped bool `json:"overlapped,omitempty"`
}
