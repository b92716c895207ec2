package source

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/vatbake/vatbake/internal/realpath"
)

// Digest hashes a file without holding it. It is safe for concurrent use.
func (d *Disk) Digest(path string) (Input, error) {
	fail := func(err error) (Input, error) { return Input{}, fmt.Errorf("%s: %w", Printable(path), d.explain(err)) }
	resolved, err := realpath.Existing(path)
	if err != nil {
		return fail(err)
	}
	handle, _, err := d.open(resolved)
	if err != nil {
		return fail(err)
	}
	defer handle.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, handle); err != nil {
		return fail(err)
	}
	return Input{Path: path, SHA256: fmt.Sprintf("%x", sum.Sum(nil))}, nil
}
