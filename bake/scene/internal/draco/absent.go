//go:build !(cgo && amd64 && (linux || draco) && !nodraco)

package draco

import (
	"context"
	"errors"
)

// Available reports whether this build has the decoder.
const Available = false

// Decode fails in this build.
func Decode(context.Context, []byte, int) (*Mesh, error) { return nil, errors.ErrUnsupported }
