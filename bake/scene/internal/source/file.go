package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/text"
)

const exportAgain = "export the model again"

// File is one file being read. It keeps the first failure in Err and drops later
// ones, so code that fails returns zero values, and its caller looks at Err only
// before it relies on them.
type File struct {
	Path      string
	Data      []byte
	Input     int  // index in Disk.Inputs
	ClipsOnly bool // it came from ‹animations›, so its meshes are not needed
	Disk      *Disk
	Warnings  []string
	Err       error
	ctx       context.Context
}

// Open reads a file, and lists it among the inputs.
func (d *Disk) Open(ctx context.Context, path string, clipsOnly bool) *File {
	f := &File{Path: path, ClipsOnly: clipsOnly, Disk: d, ctx: ctx}
	if data, err := d.read(path); err != nil {
		f.Failf("%w", err)
	} else {
		f.Data, f.Input = data, d.Record(path, data)
	}
	return f
}

// File stands for something that is read piece by piece, and has no Data.
func (d *Disk) File(ctx context.Context, path string) *File {
	return &File{Path: path, Disk: d, ctx: ctx}
}

// Context ends when the load is cancelled.
func (f *File) Context() context.Context { return f.ctx }

// Run runs the steps until one fails.
func (f *File) Run(steps ...func()) {
	for _, step := range steps {
		if f.Err == nil {
			step()
		}
	}
}

// Failf refuses the file. The option at fault comes from the format or from a
// wrapped error, never from users' text.
func (f *File) Failf(format string, args ...any) {
	f.Blame(text.FirstField(format), format, args...)
}

// Blame is Failf for a given option.
func (f *File) Blame(field, format string, args ...any) {
	if f.Err != nil {
		return
	}
	err := fmt.Errorf(format, args...)
	if cause, ok := errors.AsType[*fault.Error](err); ok {
		field = cause.Field
	} else if f.ClipsOnly {
		field = cmp.Or(field, "animations")
	}
	f.Err = &fault.Error{Kind: fault.Input, Field: field, Err: errors.New(Printable(f.Path + ": " + err.Error()))}
}

// Broken refuses an object that breaks the rules of its format.
func (f *File) Broken(place, format string, args ...any) {
	f.Failf("%s: %s; %s", place, fmt.Sprintf(format, args...), exportAgain)
}

// Warnf adds a warning that names the file.
func (f *File) Warnf(format string, args ...any) {
	const most = 100 // a model with one fault on every mesh should not flood the terminal
	switch {
	case len(f.Warnings) < most:
		f.Warnings = append(f.Warnings, Printable(f.Path+": "+fmt.Sprintf(format, args...)))
	case len(f.Warnings) == most:
		f.Warnings = append(f.Warnings, Printable(f.Path+": further warnings are not shown"))
	}
}

// Within refuses a count above one of the stated limits. Like InRange and Spend,
// it reports whether reading may go on.
func (f *File) Within(place string, count, most int, things string) bool {
	if count > most {
		f.Failf("%s: %d %s are over the limit of %d; simplify or split the model", place, count, things, most)
	}
	return f.Err == nil
}

// InRange checks a reference made at place into a list of so many entries.
func (f *File) InRange(place, list string, index, count int) bool {
	if index < 0 || index >= count {
		f.Broken(place, "%s is out of range, as there are %d", At(list, index), count)
	}
	return f.Err == nil
}

// Spend must precede every allocation or loop whose size the file chooses.
func (f *File) Spend(place string, numbers int) bool {
	if f.Disk.Allowance -= numbers; f.Disk.Allowance < 0 {
		f.Failf("%s: the model expands to more data than the limit for a file of its size; simplify or split the model", place)
	}
	f.Err = cmp.Or(f.Err, f.ctx.Err())
	return f.Err == nil
}

// At names an entry of a list, as in accessors[3].
func At[Index ~int](list string, index Index) string {
	return list + "[" + strconv.Itoa(int(index)) + "]"
}

// Printable makes text from a file safe to show.
func Printable(name string) string { return text.Printable(name, '_', "") }

// Shorten keeps text from a file to about a line of a message.
func Shorten(text string) string {
	const longest = 100
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

// Quote is Shorten in quotation marks.
func Quote(text string) string { return `"` + Shorten(text) + `"` }

// MostListed is how many names one message holds.
const MostListed = 40

// ListNames joins names for a message, and counts those that would not fit.
func ListNames(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	list := strings.Join(names[:min(len(names), MostListed)], ", ")
	if len(names) > MostListed {
		list += fmt.Sprintf(" and %d more", len(names)-MostListed)
	}
	return list
}

// SortedKeys gives messages and output an order that does not change between runs.
func SortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
