// Package fault is the error type of every other package. It says who can fix a
// failure, and which option is at fault.
//
// Errors and warnings name an option by its field in angle quotes, as in
// "‹maxSize› must be from 1 to 32768", so that each front end can put its own
// word there.
package fault

import (
	"context"
	"errors"
	"fmt"

	"github.com/vatbake/vatbake/internal/text"
)

// Kind is a class of failure. Its value is the command's exit code.
type Kind int

// The kinds of failure.
const (
	Check       Kind = 1   // the work ran, and its result is not acceptable
	Input       Kind = 2   // a bad option or a bad file
	System      Kind = 3   // the GPU or the disk failed
	Interrupted Kind = 130 // the context was cancelled
)

// Error is a failure of a known kind. Find it with errors.As.
type Error struct {
	Kind Kind
	// Field is the option at fault, or else the one that would help, or empty. It
	// is a JSON key of vat.Options, or another option's name in camel case, such
	// as "root", "source", "verify" or "adapter".
	Field string
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Errorf formats an error of this kind. Its field is the first that it names.
func (k Kind) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if cause, ok := errors.AsType[*Error](err); ok && cause.Field != "" {
		return &Error{k, cause.Field, err}
	}
	return &Error{k, text.FirstField(err.Error()), err}
}

// Wrap gives err this kind, unless it is nil or already has one.
func (k Kind) Wrap(err error) error {
	if err == nil || errors.As(err, new(*Error)) {
		return err
	}
	return k.Errorf("%w", err)
}

// KindOf returns the kind of a non-nil error. One without a kind is System.
func KindOf(err error) Kind {
	if errors.Is(err, context.Canceled) {
		return Interrupted
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Kind
	}
	return System
}
