package verify

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/realpath"
)

// LoadSource loads the model of a vertex or bone bake, and checks that it is
// the one that was baked. Its parts match the manifest's, and clips has the
// index in it of each stored clip.
func LoadSource(ctx context.Context, bake *vat.Bake, options StoredOptions) (source *scene.Scene, clips []int, err error) {
	if source, err = loadSource(ctx, bake, options); err != nil {
		return nil, nil, err
	}
	subject, _, err := newSubject(bake, source)
	return subject.Scene, subject.Clips, err
}

func newSubject(bake *vat.Bake, source *scene.Scene) (Subject, *scene.Mesh, error) {
	clips, err := matchClips(bake, source)
	if err != nil {
		return Subject{}, nil, err
	}
	stored, err := scene.ReadMesh(filepath.Join(bake.Dir, bake.Mesh))
	if err != nil {
		return Subject{}, nil, err
	}
	mesh, err := gatherMesh(&bake.Manifest, stored, source)
	if err != nil {
		return Subject{}, nil, err
	}
	return Subject{Scene: source, Manifest: &bake.Manifest, Clips: clips, Mesh: mesh}, stored, nil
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
		if err := checkTiming(&stored, &source.Clips[index]); err != nil {
			return nil, fault.Check.Wrap(err)
		}
		clips = append(clips, index)
	}
	return clips, nil
}
