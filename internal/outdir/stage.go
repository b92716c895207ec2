// Package outdir replaces a bake's files in a folder without putting an
// earlier bake, a source file or anyone else's file at risk.
//
// Files are written in a hidden folder beside their destination and renamed at
// the end, the manifest last, by one run at a time. A file in the way is replaced
// only if its bytes are known; any other gets a backup name.
//
// Nothing is synced to the disk: that takes longer than the bake, and the
// manifest's checksums expose what a power cut loses.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/vatbake/vatbake/fault"
)

// maxNameBytes is the longest file name that common file systems take.
const maxNameBytes = 255

// IsPlainName reports whether name can only mean a file directly in a folder,
// and is safe to print.
func IsPlainName(name string) bool {
	return name != "." && len(name) <= maxNameBytes && filepath.IsLocal(name) &&
		!strings.ContainsAny(name, `/\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// Stage collects the files of one bake. Its methods are safe for concurrent use.
type Stage struct {
	folder            *Folder
	dir, manifestName string
	sources           fileSet
	madeFolders       []string // the deepest first

	mu      sync.Mutex
	scratch *scratch // nil once committed or aborted
	names   []string
}

var errFinished = errors.New("the output is already committed or aborted")

// Begin starts a bake in the folder, which it creates if need be. The files at the
// paths in sources will never be replaced or removed. Always call Abort.
func (f *Folder) Begin(manifestName string, sources []string) (*Stage, error) {
	s := &Stage{folder: f, dir: filepath.Clean(f.Dir), manifestName: manifestName, sources: newFileSet(sources)}
	if err := s.checkDestination(manifestName); err != nil {
		return nil, err
	}
	// A bake that aborts beside this one may remove the folder, or take the new
	// lock for a stale one. Either window is microseconds long.
	const attempts = 20
	var err error
	for range attempts {
		if err = s.makeFolders(); err == nil {
			s.scratch, err = newScratch(s.dir, manifestName)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		s.Abort()
		return nil, fault.System.Wrap(fmt.Errorf("cannot write to %s: %w", f.Dir, err))
	}
	f.Tidy(manifestName)
	return s, nil
}

func (s *Stage) makeFolders() error {
	s.madeFolders = nil
	for path := s.dir; path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			return fault.Input.Errorf("%s is a file: name a folder for the output", path)
		}
		if err == nil {
			break
		}
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			s.madeFolders = append(s.madeFolders, path)
		}
	}
	return os.MkdirAll(s.dir, 0o777)
}

func (s *Stage) checkDestination(name string) error {
	if !IsPlainName(name) {
		return fault.Input.Errorf("%q cannot be the name of an output file", name)
	}
	path := filepath.Join(s.dir, name)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil //nolint:nilerr // Nothing is there to protect.
	case s.isInput(info):
		return fault.Input.Errorf("%s is a source of this bake or its batch, and would be overwritten: choose another output folder", path)
	case !info.Mode().IsRegular():
		return fault.Input.Errorf("%s is in the way and is not a regular file: move it, or choose another output folder", path)
	}
	return nil
}

func (s *Stage) isInput(info fs.FileInfo) bool {
	return s.sources.has(info) || s.folder.inputs().has(info)
}

// Dir returns the folder that holds the files until Commit or Abort.
func (s *Stage) Dir() string { return s.scratch.dir }

// Create opens a new file that Commit will give this name. The caller closes it.
func (s *Stage) Create(name string) (*os.File, error) {
	if name == s.manifestName {
		return nil, fmt.Errorf("%s is the manifest, which Commit writes", name)
	}
	return s.create(name)
}

func (s *Stage) create(name string) (*os.File, error) {
	if err := s.checkDestination(name); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch == nil {
		return nil, errFinished
	}
	file, err := os.OpenFile(filepath.Join(s.scratch.dir, name), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fault.System.Wrap(err)
	}
	s.names = append(s.names, name)
	return file, nil
}

// WriteFile stages a whole file.
func (s *Stage) WriteFile(name string, data []byte) error {
	file, err := s.Create(name)
	if err != nil {
		return err
	}
	return writeAndClose(file, data)
}

func writeAndClose(file *os.File, data []byte) error {
	_, err := file.Write(data)
	return fault.System.Wrap(errors.Join(err, file.Close()))
}

// Abort discards the staged files, and the folders that Begin created if they
// are empty. After Commit it does nothing.
func (s *Stage) Abort() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scratch != nil {
		s.scratch.remove()
	}
	for _, folder := range s.madeFolders {
		_ = os.Remove(folder) // fails, as it should, if anything is in there
	}
	s.scratch, s.madeFolders = nil, nil
}
