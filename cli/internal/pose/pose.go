// Package pose decodes one moment of a stored bake on the CPU, and writes what a
// player would show as an OBJ or PLY file.
package pose

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/keep"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/outdir"
)

// kinds is the table of the kinds of bake. Each row decodes a moment, and leaves
// out what its players hide.
var kinds = map[vat.Kind]func(context.Context, *moment) ([]*piece, error){
	vat.KindVertex:    vertexPieces,
	vat.KindBone:      bonePieces,
	vat.KindRig:       rigPieces,
	vat.KindTopology:  topologyPieces,
	vat.KindParticles: particlePieces,
}

// formats is the table of file types. Each row takes lines of comment.
var formats = map[string]func(comments []string, pieces []*piece) []byte{".obj": encodeOBJ, ".ply": encodePLY}

// latestTime is 30 years, at which float64 still resolves a microsecond.
const latestTime = 1e9

// Options describe a pose. Each field is the flag of the same name.
type Options struct {
	Output string  // ends in .obj or .ply
	Clip   string  // a name or an index; empty for the first
	Time   float64 // seconds into the clip
	LOD    int     // 0 for the full mesh
}

// Report describes a written pose.
type Report struct {
	File  string   `json:"file"`
	Bytes int64    `json:"bytes"`
	Kind  vat.Kind `json:"kind"`
	Clip  string   `json:"clip"`
	// Time is in seconds into the clip, once it has looped or ended. Frame is the
	// place among the clip's frames, with the share of the next one as its fraction.
	Time  float64 `json:"time"`
	Frame float64 `json:"frame"`

	Vertices  int `json:"vertices"`
	Triangles int `json:"triangles"`
	Lines     int `json:"lines"`
	Points    int `json:"points"`
	// Hidden counts the triangles, lines and points that were left out.
	Hidden  int  `json:"hidden"`
	Normals bool `json:"normals"`

	// PagesRead of the bake's Pages were needed.
	PagesRead int      `json:"pagesRead"`
	Pages     int      `json:"pages"`
	Warnings  []string `json:"warnings"`
}

// Write poses the one bake in a folder, or a manifest, and replaces the output
// file once all of it is ready.
func Write(ctx context.Context, dirOrManifest string, o Options) (*Report, error) {
	encode := formats[strings.ToLower(filepath.Ext(o.Output))]
	if o.Output == "" {
		return nil, fault.Input.Errorf("pose writes a mesh: add -o FILE.obj or -o FILE.ply")
	} else if encode == nil {
		return nil, fault.Input.Errorf("pose cannot write %q: the name must end in .obj or .ply", o.Output)
	}
	m, err := findMoment(dirOrManifest, o)
	if err != nil {
		return nil, err
	}
	if err := keep.Check("-o", o.Output, keep.FilesOf(m.Bake)); err != nil {
		return nil, err
	}
	pieces, err := decode(ctx, m)
	if err != nil {
		return nil, err
	}
	data := encode([]string{"vatbake pose of " + quoted(m.Name), fmt.Sprintf("clip %s at %g s", quoted(m.clip.Name), m.seconds)}, pieces)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err := outdir.ReplaceFile(o.Output, data); err != nil {
		return nil, fault.System.Errorf("writing %s: %w", o.Output, err)
	}
	return newReport(m, o, pieces, len(data)), nil
}

func findMoment(dirOrManifest string, o Options) (*moment, error) {
	if !(o.Time >= 0 && o.Time <= latestTime) {
		return nil, fault.Input.Errorf("‹time› is %g, and must be from 0 to %g seconds", o.Time, latestTime)
	}
	bake, err := playback.Open(dirOrManifest)
	if err != nil {
		return nil, err
	}
	index, err := playback.FindClip(&bake.Manifest, cmp.Or(o.Clip, bake.Clips[0].Name))
	if err = cmp.Or(err, playback.CheckLOD(&bake.Manifest, o.LOD)); err != nil {
		return nil, err
	}
	clip := &bake.Clips[index]
	return &moment{Bake: bake, lod: o.LOD, clip: clip, seconds: playback.Within(clip, o.Time, clip.Loop)}, nil
}

func decode(ctx context.Context, m *moment) ([]*piece, error) {
	row := kinds[m.Kind]
	if row == nil {
		return nil, fault.Input.Errorf("pose cannot decode a %s bake", m.Kind)
	}
	pieces, err := row(ctx, m)
	for _, p := range pieces {
		if !p.isFinite() {
			return nil, fault.Check.Errorf("%s decodes to numbers that are not finite: restore its files or bake again", m.Name)
		}
	}
	return pieces, err
}

// quoted keeps a user's name to a short run of ASCII that ends no line or header.
// Some readers of PLY search for the header's last word anywhere.
func quoted(name string) string {
	return strings.ReplaceAll(fmt.Sprintf("%+.80q", name), "end_header", `end\x5fheader`)
}

func newReport(m *moment, o Options, pieces []*piece, size int) *Report {
	r := &Report{
		File: o.Output, Bytes: int64(size), Kind: m.Kind, Clip: m.clip.Name, Time: m.seconds, Frame: m.place,
		Triangles: count(pieces, scene.Triangles), Lines: count(pieces, scene.Lines), Points: count(pieces, scene.Points),
		PagesRead: len(m.pages), Pages: m.Layout.Pages(m.LayoutFrames()), Warnings: []string{},
	}
	for _, p := range pieces {
		r.Vertices, r.Hidden, r.Normals = r.Vertices+p.vertices(), r.Hidden+p.hidden, r.Normals || p.normals != nil
	}
	// A duration is made of float32 key times, so a user who means the end may pass it.
	if !m.clip.Loop && o.Time > m.clip.Duration*(1+timeRounding) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("clip %q ends at %.4g s, so the file holds its last frame", m.clip.Name, m.clip.Duration))
	}
	if r.Vertices == 0 {
		r.Warnings = append(r.Warnings, "players show nothing at that moment, as all is hidden, so the file is empty; try another ‹time›")
	}
	return r
}
