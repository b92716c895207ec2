package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/batch"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/verify"
)

type inspectOptions struct{ meshOptions }

func inspectCommand() *cli.Command {
	o := &inspectOptions{}
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show a model's clips and parts and what a bake would cost, or a stored bake's, without a GPU",
		ArgsUsage: "MODEL|DIR...",
		Flags:     o.flags(),
		Action:    o.action(o.run),
	}
}

// inspection is one entry of inspect's JSON document.
type inspection struct {
	File string `json:"file"`
	// Stored is true for a bake, and false for the plan of one.
	Stored   bool     `json:"stored"`
	Kind     vat.Kind `json:"kind"`
	Vertices int      `json:"vertices"`
	Elements int      `json:"elements"`
	Frames   int      `json:"frames"`
	// Joints and MaxErrorMM are those of a rig.
	Joints       int                `json:"joints,omitempty"`
	MaxErrorMM   float64            `json:"maxErrorMm,omitempty"`
	Source       *bake.Source       `json:"source,omitempty"`
	Motion       *bake.Motion       `json:"motion,omitempty"`
	Topology     *vat.Topology      `json:"topology,omitempty"`
	Clips        []inspectedClip    `json:"clips"`
	Parts        []inspectedPart    `json:"parts"`
	Textures     []inspectedTexture `json:"textures"`
	TextureBytes int64              `json:"textureBytes"`
	LODs         []vat.LOD          `json:"lods,omitempty"`
	Warnings     []string           `json:"warnings"`
	vat.Game
	RootMotion string   `json:"rootMotion,omitempty"` // as it was asked for
	Notes      []string `json:"notes,omitempty"`
}

type inspectedClip struct {
	Name     string  `json:"name"`
	Index    int     `json:"index"`
	Start    float64 `json:"start"`
	Duration float64 `json:"duration"`
	Frames   int     `json:"frames"`
	KeyRate  float64 `json:"keyRate,omitempty"` // of a model
	Loop     *bool   `json:"loop,omitempty"`    // of a stored bake
	vat.ClipGame
}

type inspectedPart struct {
	Node      int  `json:"node"`
	Primitive int  `json:"primitive"`
	Instance  *int `json:"instance,omitempty"`
	Vertices  int  `json:"vertices"`
	*bake.SourcePart
}

type inspectedTexture struct {
	Role     vat.Role     `json:"role"`
	Encoding vat.Encoding `json:"encoding"`
	Width    int          `json:"width"`
	Height   int          `json:"height"`
	Files    []string     `json:"files"`
	Bytes    int64        `json:"bytes"` // of GPU memory
}

func (o *inspectOptions) run(ctx context.Context, t *terminal) error {
	if len(o.args) == 0 {
		return fault.Input.Errorf("inspect needs a model or a bake: vatbake inspect MODEL|DIR")
	}
	job, err := o.job()
	if err = cmp.Or(err, job.Validate()); err != nil {
		return err
	}
	paths, err := o.paths(t, job.Root)
	if err != nil {
		return err
	}
	entries := []*inspection{}
	var failures []error
	for _, job.Model = range paths {
		entry, err := inspect(ctx, job)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, err)
			continue
		}
		if entries = append(entries, entry); !o.json {
			printInspection(t, entry)
		}
	}
	if o.json {
		err = t.printJSON(map[string]any{"files": entries})
	}
	return cmp.Or(batch.Verdict(failures, len(paths)), err)
}

// paths takes a folder's bakes, or else its models.
func (o *inspectOptions) paths(t *terminal, root string) ([]string, error) {
	var paths []string
	for _, argument := range o.args {
		if info, err := os.Stat(argument); err == nil && info.IsDir() {
			if manifests, err := vat.Find(argument); err == nil {
				paths = append(paths, manifests...)
				continue
			}
		}
		models, leftOut, err := batch.Discover([]string{argument}, root)
		t.warn(worded(leftOut)...)
		if err != nil {
			return nil, err
		}
		for _, model := range models {
			paths = append(paths, model.Path)
		}
	}
	return paths, nil
}

func inspect(ctx context.Context, job bake.Job) (*inspection, error) {
	if strings.HasSuffix(strings.ToLower(job.Model), vat.ManifestSuffix) {
		stored, err := vat.Open(job.Model)
		if err != nil {
			return nil, err
		}
		entry := inspectManifest(job.Model, &stored.Manifest)
		entry.Stored = true
		for i := range entry.Clips {
			entry.Clips[i].Loop = &stored.Clips[i].Loop
		}
		return entry, nil
	}
	plan, err := bake.Prepare(ctx, job)
	if err != nil {
		return nil, err
	}
	entry := inspectManifest(job.Model, plan.Manifest)
	entry.Source, entry.Warnings = plan.Source(), append(entry.Warnings, worded(plan.Warnings)...)
	entry.Notes, entry.Motion = plan.Notes, plan.Motion(ctx)
	for i := range entry.Clips {
		entry.Clips[i].KeyRate = entry.Source.KeyRates[i]
	}
	for i := range entry.Parts {
		entry.Parts[i].SourcePart = &entry.Source.Parts[i]
	}
	return entry, nil
}

func inspectManifest(file string, m *vat.Manifest) *inspection {
	entry := &inspection{
		File: file, Kind: m.Kind, Elements: m.Elements, Frames: m.Frames(), TextureBytes: m.TextureBytes(),
		Parts: []inspectedPart{}, Warnings: []string{}, LODs: m.LODs, Topology: m.Topology, Game: m.Game, RootMotion: m.Options.RootMotion,
	}
	if m.Rig != nil {
		const millimetres = 1000
		entry.Joints, entry.MaxErrorMM = len(m.Rig.Nodes), millimetres*cmp.Or(m.Rig.MaxError, m.Options.MaxError)
	}
	for _, clip := range m.Clips {
		entry.Clips = append(entry.Clips, inspectedClip{Name: clip.Name, Index: clip.Index, Start: clip.Start, Duration: clip.Duration, Frames: clip.Frames, ClipGame: clip.Game()})
	}
	for _, part := range m.Parts {
		entry.Vertices += part.Vertices
		entry.Parts = append(entry.Parts, inspectedPart{Node: part.Node, Primitive: part.Primitive, Instance: part.Instance, Vertices: part.Vertices})
	}
	for _, role := range m.Textures.Roles() {
		texture, format := m.Textures.Get(role), m.PageFormat(role)
		size := int64(format.Width) * int64(format.Height) * int64(texture.Encoding.TexelBytes()*len(texture.Files))
		entry.Textures = append(entry.Textures, inspectedTexture{role, texture.Encoding, format.Width, format.Height, texture.Files, size})
	}
	return entry
}

func printInspection(t *terminal, e *inspection) {
	switch all := e.Topology; {
	case all != nil:
		t.say("%s: a topology bake of up to %s a frame, with %s and %s in all", e.File, counted(all.MostTriangles, "triangle", "triangles"),
			counted(all.Vertices, "vertex", "vertices"), counted(all.Triangles, "triangle", "triangles"))
	case e.Source != nil && e.Kind == vat.KindParticles:
		t.say("%s: up to %s at once", e.File, counted(e.Elements, "point", "points"))
	case e.Source != nil:
		t.say("%s: %s in %s, %s, %s", e.File, counted(e.Vertices, "vertex", "vertices"), counted(len(e.Parts), "part", "parts"),
			counted(e.Source.Nodes, "node", "nodes"), counted(e.Source.Joints, "joint", "joints"))
	default:
		t.say("%s: a %s bake of %s", e.File, e.Kind, counted(e.Elements, "element", "elements"))
	}
	printMotion(t, e.Motion)
	rows := []string{"  CLIP\tNAME\tSTART\tDURATION\tFRAMES\t"}
	for _, clip := range e.Clips {
		remark := ""
		if clip.KeyRate > 0 {
			remark = fmt.Sprintf("keyed at %.4g fps", clip.KeyRate)
		} else if clip.Loop != nil && *clip.Loop {
			remark = "loops"
		}
		rows = append(rows, fmt.Sprintf("  %d\t%s\t%.4g s\t%.4g s\t%d\t%s", clip.Index, clip.Name, clip.Start, clip.Duration, clip.Frames, remark))
	}
	t.printTable(rows)
	for _, note := range e.Notes {
		t.say("  %s", note)
	}
	if e.Topology == nil { // whose one part is only corners
		printParts(t, e.Parts)
	}
	if e.Source != nil {
		printSkeleton(t, e.Source.Skeleton)
	}
	printGame(t, e)
	printLODs(t, e.LODs, e.Stored)
	rows = []string{"  TEXTURE\tENCODING\tSIZE\tFILES\tGPU MEMORY"}
	for _, t := range e.Textures {
		rows = append(rows, fmt.Sprintf("  %s\t%s\t%dx%d\t%d %s\t%s", t.Role, t.Encoding, t.Width, t.Height, len(t.Files), filepath.Ext(t.Files[0]), byteSize(t.Bytes)))
	}
	t.printTable(rows)
	t.say("  %s in %s of GPU memory", counted(e.Frames, "frame", "frames"), byteSize(e.TextureBytes))
	if e.Joints > 0 && e.Stored {
		t.say("  %s, within %s of the source at all times", counted(e.Joints, "joint", "joints"), distance(verify.Number(e.MaxErrorMM)))
	} else if e.Joints > 0 {
		t.say("  that is a rig of %s with a frame on each key; baking keeps the frames that the budget needs, and --mode auto may find another mode smaller", counted(e.Joints, "joint", "joints"))
	}
	t.warn(e.Warnings...)
}

func printMotion(t *terminal, motion *bake.Motion) {
	if motion != nil {
		t.say("  motion: %s", map[string]string{
			"deforming": "a mesh that deforms, for a vertex bake",
			"rigid":     counted(motion.Pieces, "rigid piece", "rigid pieces") + ", which --mode auto can store as a rig",
			"topology":  "a mesh whose topology changes, for a topology bake",
			"points":    "points, for a particle bake",
		}[motion.Kind])
	}
}

func printParts(t *terminal, parts []inspectedPart) {
	const mostListed = 100
	rows := []string{"  NODE\tPRIMITIVE\tVERTICES\t"}
	for _, part := range parts[:min(len(parts), mostListed)] {
		row := fmt.Sprintf("  %d\t%d\t%d\t", part.Node, part.Primitive, part.Vertices)
		if source := part.SourcePart; source != nil {
			row += fmt.Sprintf("%s\t%s, %s", source.Name, counted(source.Influences, "influence", "influences"), counted(source.Morphs, "morph", "morphs"))
		}
		rows = append(rows, row)
	}
	if len(parts) > 0 {
		t.printTable(rows)
	}
	if len(parts) > mostListed {
		t.say("  and %d more parts, which --json lists", len(parts)-mostListed)
	}
}

func printSkeleton(t *terminal, joints []bake.SourceJoint) {
	const mostListed, deepest = 300, 24
	rows, depths := []string{"  NODE\tJOINT"}, map[int]int{-1: -1}
	for _, joint := range joints[:min(len(joints), mostListed)] {
		depths[joint.Node] = depths[joint.Parent] + 1
		rows = append(rows, fmt.Sprintf("  %d\t%s%s", joint.Node, strings.Repeat(" ", min(depths[joint.Node], deepest)), joint.Name))
	}
	if len(joints) > 0 {
		t.printTable(rows)
	}
	if len(joints) > mostListed {
		t.say("  and %d more joints, which --json lists", len(joints)-mostListed)
	}
}
