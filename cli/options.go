package cli

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/text"
	"github.com/vatbake/vatbake/players"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// runOptions are shared by the commands that bake.
type runOptions struct {
	output, adapter string
	verify          verify.Coverage
	workgroup       typed
	timings         bool
}

func (o *runOptions) flags() []cli.Flag {
	o.verify = verify.Auto
	return []cli.Flag{
		outputFlag(&o.output, "`DIR` for the files (required)"), adapterFlag(&o.adapter),
		runGroup.flag((*word)(&o.verify), "verify", "`HOW` much to check against the CPU reference: auto, full or off; auto samples only large particle bakes"),
		runGroup.flag(&o.workgroup, "workgroup", "`SHAPE` of the main kernel: 256, 16x16, or 16x16/8 for 8 frames an invocation"),
		runGroup.flag(&o.timings, "timings", "print where the time went"),
	}
}

func (o *runOptions) requireOutput(command string) error {
	if o.output == "" {
		return fault.Input.Errorf("%s needs a folder for its files: add -o DIR", command)
	}
	return nil
}

// shape returns the shape that --workgroup gives, or the zero shape.
func (o *runOptions) shape() (wgsl.Shape, error) {
	shape, err := wgsl.ParseShape(o.workgroup.text)
	if err != nil && o.workgroup.given {
		return shape, fault.Input.Errorf("--workgroup: %w", err)
	}
	return shape, nil
}

// storageOptions are shared by meshes and particles.
type storageOptions struct {
	request
	stored vat.Options // the fields that flags fill as they are
	fps    typed
}

func (o *storageOptions) flags() []cli.Flag {
	s, flag := &o.stored, storageGroup.flag
	return []cli.Flag{
		o.jsonFlag(),
		flag((*word)(&s.Position), "position", encodingUsage(vat.RolePosition.Encodings())),
		flag(&s.Absolute, "absolute", "store positions, not offsets from the mesh"),
		flag((*word)(&s.Range), "range", "`KIND` of range: axis (default), or uniform for one whole-number min and max"),
		flag((*word)(&s.Container), "container", "file `TYPE` of the positions: exr, png or ktx2; vatz for compressed web bakes"),
		flag((*word)(&s.Compress), "compress", "`LEVEL` for the textures, all lossless: none, fast (default) or best; for web engines none is the default, and the others also quantise the mesh"),
		flag(&s.MaxSize, "max-size", "most `TEXELS` on a side", "8192"),
		flag(&s.Pow2, "pow2", "pad sides to powers of two"),
		flag((*word)(&s.Engine), "engine", "also write a player for `NAME`: "+text.Join(players.Engines())),
		flag(&s.NoPlayer, "no-player", "with --engine: write the files as that engine reads them, but no player or example"),
	}
}

// encodingUsage takes the default first, as the table has it.
func encodingUsage(encodings []vat.Encoding) string {
	encodings[0] += " (default)"
	return "`ENCODING`: " + either(encodings)
}

func either(encodings []vat.Encoding) string {
	last := len(encodings) - 1
	return text.Join(encodings[:last]) + " or " + string(encodings[last])
}

func (o *storageOptions) validate() error {
	if o.gave("max-size") && o.stored.MaxSize < 1 {
		return fault.Input.Errorf("--max-size must be at least 1")
	}
	return nil
}

// meshOptions are shared by bake and inspect, which has no flags for the budget.
type meshOptions struct {
	storageOptions
	root                                   string
	clips, animations, nodes, excludeNodes cli.StringSlice
	closeLoops, mapJoints                  cli.StringSlice
	sockets, events, tints, switches       cli.StringSlice
	tangents                               bool
	maxError, maxBytes, scale, sourceFPS   typed
	lods                                   cli.StringSlice
}

func (o *meshOptions) flags() []cli.Flag {
	s, source, storage := &o.stored, sourceGroup.flag, storageGroup.flag
	withSpare := slices.DeleteFunc(vat.RoleNormal.Encodings(), func(e vat.Encoding) bool { return schema.Must(vat.RoleNormal, e).Spare == 0 })
	return append(o.storageOptions.flags(), rootFlag(&o.root),
		source(&o.fps, "fps", "frames a second, or source for each clip's own key `RATE`", "30"),
		source(&o.clips, "clip", "bake only this `CLIP`: a name, an index or a pattern such as 'Run*'; 'Walk=Take 001@1.2..2.3s' renames and cuts, and @36..69f counts frames"),
		source(&s.MergeClips, "merge-clips", "play the picked clips together as one, named All"),
		source(&o.closeLoops, "close-loop", "blend the end of a `CLIP` into its start; CLIP=SECONDS says over how long"),
		source(&o.animations, "animations", "add the clips of another `FILE`, or of all in a folder; NAME=FILE names a file's only clip"),
		source(&o.mapJoints, "map-joint", "pair a joint of --animations with one of the model, as `FROM=TO`; FROM= leaves it out"),
		source(&s.Scene, "scene", "`SCENE` by name or index"),
		source(&o.nodes, "node", "bake only the meshes at or under this `NODE`, by name or index"),
		source(&o.excludeNodes, "exclude-node", "leave out the meshes at or under this `NODE`"),
		source(&s.RecomputeNormals, "recompute-normals", "work out normals from the faces, for morph targets too; hard edges stay"),
		cacheGroup.flag(&s.Cache, "cache", "move the model by the points of this `FILE`: PC2, MDD, Alembic or a sequence"),
		cacheGroup.flag((*word)(&s.Up), "up", "the `AXIS` that points up in a cache: y (default) or z"),
		cacheGroup.flag(&o.scale, "scale", "multiply a cache's lengths by this `NUMBER`, such as 0.01 for centimetres"),
		cacheGroup.flag(&o.sourceFPS, "source-fps", "the `RATE` at which a cache's frames were written", "the file's, or else 24"),
		gameGroup.flag(&o.sockets, "socket", "store the transform of this `NODE` through every clip, to attach things to"),
		gameGroup.flag(&o.events, "event", "name a `MOMENT`, as in 'Walk:step@0.3s' or @9f, from the clip's start"),
		gameGroup.flag(&s.RootMotion, "root-motion", "store the travel and turning of this `NODE` as a track, and the clips in place; NODE:xz or NODE:xyz takes only travel"),
		gameGroup.flag(&o.tints, "tint", "give an instance's colour only to this `NODE_OR_MATERIAL`"),
		gameGroup.flag(&o.switches, "switch", "let each instance hide the meshes at or under this `NODE`"),
		storage((*word)(&s.Mode), "mode", "`WHAT` to store: vertex (default), bone, rig, topology, or auto for the smallest within the budget"),
		storage((*word)(&s.Normal), "normal", encodingUsage(append(vat.RoleNormal.Encodings(), vat.None))),
		storage(&o.tangents, "tangents", "bake tangents; --tangents=false never does", "on with a normal map"),
		storage(&o.lods, "lod", "also write simpler meshes with these `SHARES` of the triangles, such as 0.4,0.1"),
		storage(&s.Spare, "spare", "put an `ATTRIBUTE` such as COLOR_0.r or _AO in the free channel of "+either(withSpare)),
	)
}

// job returns the part of a job that these options decide.
func (o *meshOptions) job() (bake.Job, error) {
	s := o.stored
	s.Clips, s.Animations, s.Nodes, s.ExcludeNodes = o.clips.Value(), o.animations.Value(), o.nodes.Value(), o.excludeNodes.Value()
	s.CloseLoops, s.MapJoints = o.closeLoops.Value(), o.mapJoints.Value()
	s.Sockets, s.Events, s.Tints, s.Switches = o.sockets.Value(), o.events.Value(), o.tints.Value(), o.switches.Value()
	if o.gave("tangents") {
		s.Tangents = new(o.tangents)
	}
	maxError, errorErr := o.maxError.quantity(lengthUnits, "a distance such as 0.5mm, in um, mm, cm or m")
	maxBytes, bytesErr := o.maxBytes.quantity(sizeUnits, "a size such as 4MiB, in B, kB, KiB, MB, MiB, GB or GiB")
	fps, fpsErr := o.fps.quantity(noUnit, "a number above 0, or `source`")
	var lodErr, scaleErr, rateErr error
	s.Scale, scaleErr = o.scale.quantity(noUnit, "a number above 0")
	s.SourceFPS, rateErr = o.sourceFPS.quantity(noUnit, "a number above 0")
	s.LODs, lodErr = lodShares(o.lods.Value())
	const mostBytes = 1 << 60
	s.MaxError, s.MaxBytes, s.FPS = maxError, int64(math.Ceil(min(maxBytes, mostBytes))), vat.FrameRate(fps)
	if strings.EqualFold(o.fps.text, "source") {
		s.FPS, fpsErr = vat.SourceRate, nil
	}
	return bake.Job{Root: o.root, Options: s}, cmp.Or(o.validate(), errorErr, bytesErr, fpsErr, lodErr, scaleErr, rateErr)
}

func rootFlag(dir *string) cli.Flag {
	return general.flag(dir, "root", "read no source outside `DIR`, for untrusted models")
}
