package verify

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/realpath"
)

// LoadSource loads the model of a vertex or bone bake, and checks that it is
// the one that was baked. Its parts match the manifest's, and clips has the
// index in it of each stored clip. A Reference plays those with their edits.
func LoadSource(ctx context.Context, bake *vat.Bake, options StoredOptions) (source *scene.Scene, clips []int, err error) {
	if source, err = loadSource(ctx, bake, options); err != nil {
		return nil, nil, err
	}
	subject, _, err := newSubject(bake, source)
	return subject.Scene, subject.Clips, err
}

func newSubject(bake *vat.Bake, source *scene.Scene) (Subject, *scene.Mesh, error) {
	subject, err := NewSubject(source, &bake.Manifest)
	if err != nil {
		return Subject{}, nil, err
	}
	stored, err := scene.ReadMesh(filepath.Join(bake.Dir, bake.Mesh))
	if err != nil {
		return Subject{}, nil, err
	}
	if subject.Mesh, err = gatherMesh(&bake.Manifest, stored, source); err != nil {
		return Subject{}, nil, err
	}
	return subject, stored, nil
}

// loadSource loads the model as the bake did, and checks that it is the same.
func loadSource(ctx context.Context, bake *vat.Bake, options StoredOptions) (*scene.Scene, error) {
	dir, err := realpath.Of(bake.Dir)
	if err != nil {
		return nil, err
	}
	stored := func(file string) string { return filepath.Join(dir, filepath.FromSlash(file)) }
	original := stored(bake.Inputs[0].File)
	model, o := original, &bake.Options
	if options.Source != "" {
		if model = options.Source; isFolder(model) {
			model = filepath.Join(model, filepath.Base(original))
		}
	} else if !exists(model) {
		return nil, fault.Input.Errorf("its model is not at %s; say where it is with ‹source›", model)
	}
	if o.Sequence != "" && !scene.IsSequence(model) {
		model = filepath.Join(filepath.Dir(model), filepath.Base(o.Sequence))
	}
	load := scene.Options{Scene: o.Scene, Nodes: o.Nodes, ExcludeNodes: o.ExcludeNodes, Spare: o.Spare, Root: options.Root}
	load.RecomputeNormals, load.MapJoints = o.RecomputeNormals, o.MapJoints
	load.Sockets, load.Tints, load.Switches, load.RootMotion = o.Sockets, o.Tints, o.Switches, o.RootMotion
	// Animation files may have moved along with the model.
	locate := func(file string) string {
		if fromModel, err := filepath.Rel(filepath.Dir(original), stored(file)); err == nil && exists(filepath.Join(filepath.Dir(model), fromModel)) {
			return filepath.Join(filepath.Dir(model), fromModel)
		}
		return stored(file)
	}
	for _, entry := range o.Animations {
		name, file := clipspec.ParseFile(entry, func(file string) bool { return exists(locate(file)) })
		load.Animations = append(load.Animations, clipspec.File(name, locate(file)))
	}
	if load.Up, load.Scale, load.SourceFPS = o.Up, o.Scale, o.SourceFPS; o.Cache != "" {
		load.Cache = filepath.Join(locate(path.Dir(o.Cache)), path.Base(o.Cache))
		if !exists(load.Cache) && len(scene.Files(load.Cache, options.Root)) == 1 {
			load.Cache = stored(o.Cache)
		}
	}
	source, err := scene.Load(ctx, model, load)
	if err != nil {
		return nil, err
	}
	read := map[string]bool{}
	for _, input := range source.Inputs {
		read[input.SHA256] = true
	}
	for _, input := range bake.Inputs {
		if !read[input.SHA256] {
			return nil, fault.Check.Errorf("the source %s is missing or has changed since the bake: its SHA-256 was %s", input.File, input.SHA256)
		}
	}
	if source.Cache != nil && len(source.Inputs) > len(bake.Inputs) {
		return nil, fault.Check.Errorf("its source has %d files, and its inputs list %d: frames were added since the bake, so bake again", len(source.Inputs), len(bake.Inputs))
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
