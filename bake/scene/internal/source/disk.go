package source

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/realpath"
)

// MaxFileBytes is what a GLB header can state.
const MaxFileBytes = 1<<32 - 1

// Sparse, shared and compressed data lets a small file describe huge arrays.
// One load may decode baseAllowance numbers (1 GiB: 400 sparse morph targets
// with normals on 100,000 vertices), and more for each byte that it reads.
const (
	baseAllowance    = 1 << 28
	allowancePerByte = 16
)

// A file that begins with LFSPrefix stands in for one that Git has not fetched.
const (
	LFSPrefix  = "version https://git-lfs"
	LFSMessage = "this is a Git LFS pointer, not the file itself; run `git lfs pull`"
)

// Input converts to scene.Input.
type Input struct{ Path, SHA256 string }

// Disk is the one way by which a load reaches files.
type Disk struct {
	Root      string            // absolute and free of links, or empty
	Contents  map[string][]byte // by real path, so that no file is held twice
	Inputs    []Input
	Allowance int // numbers that may still be decoded

	folders map[string]map[string]string // what list has read
}

var (
	errOutsideRoot = fault.Input.Errorf("it is outside ‹root›; move it inside, or widen ‹root›")
	errMissing     = errors.New("there is no such file; check the name, or put it there")
	errNotRegular  = errors.New("it is not a regular file; name a file on disk")
	errRemote      = errors.New("nothing is fetched from a network; download it and refer to it by a relative path")
)

// NewDisk reads nothing outside the root, unless that is empty.
func NewDisk(root string) (*Disk, error) {
	d := &Disk{Contents: map[string][]byte{}, Allowance: baseAllowance, folders: map[string]map[string]string{}}
	if root == "" {
		return d, nil
	}
	var err error
	if d.Root, err = realpath.Existing(root); err == nil {
		if info, err := os.Stat(d.Root); err == nil && info.IsDir() {
			return d, nil
		}
	}
	return nil, fault.Input.Errorf("‹root› %s is not a folder; name the folder that holds the model", Printable(root))
}

// read returns a regular file's bytes. Its errors give the cause and the
// remedy, and leave the file's name to the caller.
func (d *Disk) read(path string) ([]byte, error) {
	resolved, err := realpath.Existing(path)
	if err != nil {
		return nil, d.explain(err)
	}
	if data, ok := d.Contents[resolved]; ok {
		return data, nil
	}
	handle, size, err := d.open(resolved)
	if err != nil {
		return nil, d.explain(err)
	}
	defer handle.Close()
	if size > MaxFileBytes {
		return nil, fmt.Errorf("its %d bytes are over the limit of %d; split the model", size, MaxFileBytes)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(handle, data); err != nil {
		return nil, d.explain(err)
	}
	d.Contents[resolved] = data
	d.Allowance += allowancePerByte * len(data)
	return data, nil
}

// open refuses devices and pipes before opening them, since that alone can
// block or have effects, and again after, in case the path was swapped.
func (d *Disk) open(path string) (*os.File, int64, error) {
	stat, open := os.Stat, os.OpenFile
	if d.Root != "" {
		var inside bool
		if path, inside = d.relative(path); !inside {
			return nil, 0, errOutsideRoot
		}
		root, err := os.OpenRoot(d.Root)
		if err != nil {
			return nil, 0, err
		}
		defer root.Close()
		stat, open = root.Stat, root.OpenFile
	}
	if info, err := stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, 0, errNotRegular
	}
	handle, err := open(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := handle.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = handle.Close()
		return nil, 0, errNotRegular
	}
	return handle, info.Size(), nil
}

func (d *Disk) relative(path string) (relative string, inside bool) {
	relative, err := filepath.Rel(d.Root, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

func (d *Disk) explain(err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	// A model must not learn which files exist outside the root.
	if _, inside := d.relative(failure.Path); d.Root != "" && filepath.IsAbs(failure.Path) && !inside {
		return errOutsideRoot
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errMissing
	}
	return fmt.Errorf("%w; check the file and its permissions", failure.Err)
}

// List returns the names in a folder, in order. One outside the root counts as none.
func (d *Disk) List(path string) (names []string, isFolder bool) {
	resolved, err := realpath.Existing(path)
	if _, inside := d.relative(resolved); err != nil || d.Root != "" && !inside {
		return nil, false
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() { // opening a pipe would block
		return nil, false
	}
	entries, _ := os.ReadDir(resolved) // one that cannot be read holds nothing
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, true
}

// Record lists a file among the inputs, once, and returns its index there.
func (d *Disk) Record(path string, data []byte) int {
	if i := slices.IndexFunc(d.Inputs, func(input Input) bool { return input.Path == path }); i >= 0 {
		return i
	}
	d.Inputs = append(d.Inputs, Input{Path: path, SHA256: fmt.Sprintf("%x", sha256.Sum256(data))})
	return len(d.Inputs) - 1
}

// remoteURI matches a scheme with an authority, or a network share.
var remoteURI = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+:)?//`)

// Fetch returns the bytes behind a URI in the model at base, and the path of
// their file, which is empty for a data URI.
func (d *Disk) Fetch(base, uri string) (data []byte, path string, err error) {
	if isDataURI(uri) {
		data, err = decodeDataURI(uri)
		return data, "", err
	}
	if data, path, err = d.readBeside(base, uri); errors.Is(err, errMissing) || errors.Is(err, errOutsideRoot) {
		// A model reached through a link has its files beside the link's target.
		if resolved, failure := realpath.Existing(base); failure == nil {
			data, path, err = d.readBeside(resolved, uri)
		}
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", Quote(uri), err)
	}
	return data, path, nil
}

func (d *Disk) readBeside(base, uri string) (data []byte, path string, err error) {
	for _, name := range spellings(uri) {
		if path, err = localPath(base, name); err == nil {
			data, err = d.read(path)
		}
		if !errors.Is(err, errMissing) {
			break
		}
	}
	return data, path, err
}

// Referred returns every path that Fetch might try for the URIs that list finds in a model.
func (d *Disk) Referred(model string, list func(io.Reader) []string) (paths []string) {
	resolved, err := realpath.Existing(model)
	if err != nil {
		return nil
	}
	handle, size, err := d.open(resolved)
	if err != nil {
		return nil
	}
	defer handle.Close()
	if size > MaxFileBytes {
		return nil
	}
	for _, uri := range slices.DeleteFunc(list(handle), isDataURI) {
		for _, name := range spellings(uri) {
			for _, base := range []string{model, resolved} {
				if path, err := localPath(base, name); err == nil {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

func isDataURI(uri string) bool {
	const scheme = "data:"
	return len(uri) >= len(scheme) && strings.EqualFold(uri[:len(scheme)], scheme)
}

// spellings tries "100%25.bin" both ways, since exporters do not all escape their URIs.
func spellings(uri string) []string {
	if unescaped, err := url.PathUnescape(uri); err == nil && unescaped != uri {
		return []string{unescaped, uri}
	}
	return []string{uri}
}

func localPath(base, name string) (string, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	if local, ok := strings.CutPrefix(name, "file:///"); ok {
		if name = local; filepath.VolumeName(local) == "" {
			name = "/" + local
		}
	}
	if remoteURI.MatchString(name) {
		return "", errRemote
	}
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	return filepath.Join(filepath.Dir(base), name), nil
}

func decodeDataURI(uri string) ([]byte, error) {
	header, payload, found := strings.Cut(uri, ",")
	var err error
	if strings.Contains(payload, "%") {
		payload, err = url.PathUnescape(payload)
	}
	if !found || err != nil {
		return nil, errors.New("its data URI is malformed; " + exportAgain)
	}
	if !strings.HasSuffix(strings.ToLower(header), ";base64") {
		return []byte(payload), nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "=\r\n"))
	if err != nil {
		return nil, fmt.Errorf("its data URI has %w; %s", err, exportAgain)
	}
	return data, nil
}
