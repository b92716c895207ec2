package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/realpath"
)

// StoredOptions adjust Stored. The zero value suits a bake that has not moved.
type StoredOptions struct {
	Source string // the model, or its folder, if it is not where the manifest says
	Root   string // when set, no source outside this folder is read
	// Progress, when set, is told of checked vertex-frames, from any goroutine.
	Progress func(done, total int64)
}

// checkers has the check of each kind that vat.Open accepts.
var checkers = map[vat.Kind]func(context.Context, *vat.Bake, StoredOptions) (*Report, error){
	vat.KindVertex: storedMesh, vat.KindBone: storedMesh, vat.KindParticles: storedParticles,
}

// Stored reopens a bake and checks all of it, decoding as a player would. When
// values are wrong it returns the report as well as the error.
func Stored(ctx context.Context, manifestPath string, options StoredOptions) (*Report, error) {
	bake, err := vat.Open(manifestPath)
	if err != nil {
		return nil, err
	}
	// Checksums come first: they explain a damaged file better than its decoder.
	if err := bake.CheckFiles(ctx); err != nil {
		return nil, err
	}
	report, err := checkers[bake.Kind](ctx, bake, options)
	if err == nil {
		err = report.Err()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", manifestPath, err)
	}
	return report, err
}

func storedMesh(ctx context.Context, bake *vat.Bake, options StoredOptions) (*Report, error) {
	subject, err := loadSubject(ctx, bake, options)
	if err != nil {
		return nil, err
	}
	checker, frameDone := NewBlendChecker(subject), options.frameCounter(subject.Scene.Vertices(), bake.Frames())
	err = eachFrame(ctx, bake, func(index int, frame *vat.Frame) {
		checker.Check(index, frame)
		frameDone()
	})
	if err != nil {
		return nil, err
	}
	report := checker.Report()
	report.Scope = "checksums, source hashes, and every stored vertex-frame against the float64 reference"
	return report, nil
}

// eachFrame reads pages side by side, and visits frames on every core.
func eachFrame(ctx context.Context, bake *vat.Bake, visit func(index int, frame *vat.Frame)) error {
	var visits errgroup.Group
	visits.SetLimit(runtime.GOMAXPROCS(0))
	err := parallel.For(ctx, bake.Layout.Pages(bake.Frames()), func(page int) error {
		return framesOfPage(bake, page, func(index int, frame *vat.Frame) error {
			visits.Go(func() error {
				visit(index, frame)
				return nil
			})
			return ctx.Err()
		})
	})
	return errors.Join(err, visits.Wait())
}

// framesOfPage visits a page's frames in order. The visitor may keep them.
func framesOfPage(bake *vat.Bake, page int, visit func(index int, frame *vat.Frame) error) (err error) {
	reader, err := bake.OpenPage(page)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	for index := page * bake.Layout.FramesPerPage; ; index++ {
		frame, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(index, frame.Clone())
		}
		if err != nil {
			return err
		}
	}
}

// loadSource loads the model as the bake did, and checks that it is the same.
func loadSource(ctx context.Context, bake *vat.Bake, options StoredOptions) (*scene.Scene, error) {
	dir, err := realpath.Of(bake.Dir)
	if err != nil {
		return nil, err
	}
	stored := func(file string) string { return filepath.Join(dir, filepath.FromSlash(file)) }
	original := stored(bake.Inputs[0].File)
	model := original
	if options.Source != "" {
		if model = options.Source; isFolder(model) {
			model = filepath.Join(model, filepath.Base(original))
		}
	} else if !exists(model) {
		return nil, fault.Input.Errorf("its model is not at %s; say where it is with ‹source›", model)
	}
	o := &bake.Options
	load := scene.Options{Scene: o.Scene, Nodes: o.Nodes, ExcludeNodes: o.ExcludeNodes, Spare: o.Spare, Root: options.Root}
	load.RecomputeNormals = o.RecomputeNormals
	for _, file := range o.Animations {
		path := stored(file)
		// Animation files may have moved along with the model.
		if fromModel, err := filepath.Rel(filepath.Dir(original), path); err == nil && exists(filepath.Join(filepath.Dir(model), fromModel)) {
			path = filepath.Join(filepath.Dir(model), fromModel)
		}
		load.Animations = append(load.Animations, path)
	}
	source, err := scene.Load(ctx, model, load)
	if err != nil {
		return nil, err
	}
	for _, input := range bake.Inputs {
		if !slices.ContainsFunc(source.Inputs, func(read scene.Input) bool { return read.SHA256 == input.SHA256 }) {
			return nil, fault.Check.Errorf("the source %s is missing or has changed since the bake: its SHA-256 was %s", input.File, input.SHA256)
		}
	}
	return source, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// matchClips finds each stored clip in the source, and checks its timing.
func matchClips(bake *vat.Bake, source *scene.Scene) ([]int, error) {
	var clips []int
	for _, stored := range bake.Clips {
		index := slices.IndexFunc(source.Clips, func(c scene.Clip) bool {
			return c.Index == stored.Index && stored.Input < len(bake.Inputs) && source.Inputs[c.Input].SHA256 == bake.Inputs[stored.Input].SHA256
		})
		if index < 0 {
			return nil, fault.Check.Errorf("clip %q is animation %d, which the source does not have", stored.Name, stored.Index)
		}
		clip, slack := &source.Clips[index], scene.StepSlack(stored.Start+stored.Duration)
		if math.Abs(clip.Start-stored.Start) > slack || math.Abs(clip.Duration-stored.Duration) > slack {
			return nil, fault.Check.Errorf("clip %q runs for %g s from %g s, but in the source for %g s from %g s",
				stored.Name, stored.Duration, stored.Start, clip.Duration, clip.Start)
		}
		clips = append(clips, index)
	}
	return clips, nil
}

// LoadSource loads the model of a vertex or bone bake, and checks that it is
// the one that was baked. Its parts match the manifest's, and clips has the
// index in it of each stored clip.
func LoadSource(ctx context.Context, bake *vat.Bake, options StoredOptions) (source *scene.Scene, clips []int, err error) {
	subject, err := loadSubject(ctx, bake, options)
	return subject.Scene, subject.Clips, err
}

func loadSubject(ctx context.Context, bake *vat.Bake, options StoredOptions) (Subject, error) {
	source, err := loadSource(ctx, bake, options)
	if err != nil {
		return Subject{}, err
	}
	clips, err := matchClips(bake, source)
	if err != nil {
		return Subject{}, err
	}
	mesh, err := readMesh(bake, source)
	if err != nil {
		return Subject{}, err
	}
	return Subject{Scene: source, Manifest: &bake.Manifest, Clips: clips, Mesh: mesh}, nil
}

// frameCounter returns what turns each finished frame into a call of Progress.
func (o StoredOptions) frameCounter(elements, frames int) func() {
	var done atomic.Int64
	return func() {
		if o.Progress != nil {
			o.Progress(done.Add(int64(elements)), int64(frames)*int64(elements))
		}
	}
}
