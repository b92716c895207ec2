package vat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/text"
)

// Bake is a stored bake with a valid manifest. It holds no open file, and its
// methods are safe for concurrent use.
type Bake struct {
	Manifest
	Dir  string // holds the manifest and every file that it lists
	Name string // the manifest's file name without ManifestSuffix
}

// Find returns the manifests in a folder and its subfolders, in order of name,
// or the path itself if it is a file. It passes over hidden subfolders, and
// finding nothing is an error.
func Find(dirOrManifest string) ([]string, error) {
	info, err := os.Stat(dirOrManifest)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input.Errorf("%s: there is no such folder or manifest", dirOrManifest)
	} else if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	if !info.IsDir() {
		return []string{dirOrManifest}, nil
	}
	var manifests []string
	// The separator makes WalkDir enter a root that is a link.
	root := filepath.Clean(dirOrManifest) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case strings.HasPrefix(entry.Name(), "._"): // macOS's attributes of another file
		case !entry.IsDir() && strings.HasSuffix(strings.ToLower(path), ManifestSuffix):
			manifests = append(manifests, path)
		}
		return nil
	})
	if err == nil && len(manifests) == 0 {
		err = fmt.Errorf("%s holds no bake (no *%s file): name the folder that `vatbake bake -o` wrote", dirOrManifest, ManifestSuffix)
	}
	return manifests, fault.Input.Wrap(err)
}

// Open reads and validates a manifest. It does not look at the other files.
func Open(manifestPath string) (*Bake, error) {
	data, err := text.ReadFile(manifestPath)
	if err != nil {
		return nil, fault.Input.Wrap(err)
	}
	bake := &Bake{Dir: filepath.Dir(manifestPath), Name: filepath.Base(manifestPath)}
	if stem := len(bake.Name) - len(ManifestSuffix); stem >= 0 && strings.EqualFold(bake.Name[stem:], ManifestSuffix) {
		bake.Name = bake.Name[:stem]
	}
	if err := bake.decode(data); err != nil {
		return nil, fault.Input.Errorf("%s: %w", manifestPath, err)
	}
	return bake, nil
}

func (m *Manifest) decode(data []byte) error {
	// The first fields decide what the others mean, so they are read alone.
	var head struct {
		Format   any `json:"format"`
		Version  any `json:"version"`
		Requires any `json:"requires"`
	}
	err := json.Unmarshal(data, &head)
	var syntax *json.SyntaxError
	switch {
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer, not the manifest: run `git lfs pull`")
	case errors.As(err, &syntax) && bytes.Contains(data, []byte(`"format"`)):
		line := 1 + bytes.Count(data[:min(syntax.Offset, int64(len(data)))], []byte("\n"))
		return fmt.Errorf("line %d: %w; restore the manifest or bake again", line, err)
	case len(data) == 0:
		return errors.New("the file is empty; restore the manifest or bake again")
	case err != nil || head.Format != FormatName:
		return fmt.Errorf(`this is not a vatbake manifest, which is JSON with "format": %q; name a *%s file or its folder`,
			FormatName, ManifestSuffix)
	case head.Version != float64(Version) && head.Version != float64(RequiringVersion):
		version, _ := json.Marshal(head.Version) // it came from JSON
		return fmt.Errorf("version is %.20s, and this vatbake reads versions %d and %d: update vatbake or bake again", version, Version, RequiringVersion)
	}
	requires, _ := head.Requires.([]any) // any other type is refused below
	for _, name := range requires {
		if name, isText := name.(string); isText && !slices.Contains(knownRequirements, name) {
			return fmt.Errorf("it requires %.40q, which this vatbake does not know: update vatbake or bake again", name)
		}
	}
	err = json.Unmarshal(data, m)
	if mismatch := new(json.UnmarshalTypeError); errors.As(err, &mismatch) && mismatch.Field != "" {
		err = fmt.Errorf("%q must be of type %v, and holds %.40s", mismatch.Field, mismatch.Type, mismatch.Value)
	}
	if err == nil {
		err = cmp.Or(m.validate(), checkVectors(data))
	}
	if err != nil {
		return fmt.Errorf("%w; restore the manifest or bake again", err)
	}
	return nil
}

// checkVectors looks for what encoding/json hides: it pads a short array with
// zeros, and passes over null.
func checkVectors(data []byte) error {
	type vectors struct{ Bias, Scale []*float64 }
	var raw struct {
		Textures struct{ Position, Bone vectors }
	}
	if err := json.Unmarshal(data, &raw); err != nil {
		return err
	}
	position, bone := raw.Textures.Position, raw.Textures.Bone
	for _, vector := range [][]*float64{position.Bias, position.Scale, bone.Bias, bone.Scale} {
		if vector != nil && (len(vector) != 3 || slices.Contains(vector, nil)) {
			return errors.New("bias and scale must each hold three numbers")
		}
	}
	return nil
}

// openFile opens one of the bake's files, if it is a regular one: opening a
// pipe would wait for ever.
func (b *Bake) openFile(name string) (*os.File, int64, error) {
	path := filepath.Join(b.Dir, name)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, fault.Check.Errorf("%s is missing: restore it or bake again", path)
	case err != nil:
		return nil, 0, fault.Input.Wrap(err)
	case !info.Mode().IsRegular():
		return nil, 0, fault.Input.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	return file, info.Size(), fault.Input.Wrap(err)
}

// checksumBufferBytes stays in a core's cache between reading and summing.
const checksumBufferBytes = 256 << 10

// Checksum spells a file's CRC-32C (Castagnoli) as the manifest does.
func Checksum(crc uint32) string { return outdir.Checksum(crc) }

func (m *Manifest) checkedFiles() []string { return slices.Sorted(maps.Keys(m.Checksums)) }

// CheckFiles compares the mesh and every page with its checksum. It names the
// first file that is missing or differs, and counts the others.
func (b *Bake) CheckFiles(ctx context.Context) error {
	names := b.checkedFiles()
	errs := make([]error, len(names))
	err := parallel.For(ctx, len(names), func(i int) error {
		errs[i] = b.checkFile(ctx, names[i])
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > 1 {
		return fmt.Errorf("%w (%d of the bake's %d files fail)", errs[0], len(errs), len(names))
	}
	return cmp.Or(errs...)
}

func (b *Bake) checkFile(ctx context.Context, name string) error {
	file, size, err := b.openFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	buffer := make([]byte, min(size+1, checksumBufferBytes))
	for ctx.Err() == nil {
		n, err := file.Read(buffer)
		sum.Write(buffer[:n])
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fault.System.Wrap(err)
		}
	}
	if got := Checksum(sum.Sum32()); got != b.Checksums[name] {
		return fault.Check.Errorf("%s has the checksum %s, and the manifest says %s: it is damaged or from another bake; restore it or bake again",
			file.Name(), got, b.Checksums[name])
	}
	return nil
}
