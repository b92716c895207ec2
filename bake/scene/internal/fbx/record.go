package fbx

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/text"
)

const (
	oldestVersion, newestVersion = 7100, 7700
	maxNesting                   = 64 // real files nest six deep
	copyAgain                    = "copy or export the file again"
)

// record is one entry of the tree that both the binary and the text form store.
// Its methods take a nil record as an empty one.
type record struct {
	name     string
	values   []value
	array    *array
	children []*record
}

// value is a number, or else text or bytes.
type value struct {
	isNumber bool
	number   float64
	whole    int64 // identifiers need all 64 bits
	data     []byte
}

func wholeValue(n int64) value  { return value{isNumber: true, number: float64(n), whole: n} }
func realValue(x float64) value { return value{isNumber: true, number: x, whole: int64(x)} }

func (r *record) all() []*record {
	if r == nil {
		return nil
	}
	return r.children
}

// child returns the first of a name, or nil.
func (r *record) child(name string) *record {
	for _, child := range r.all() {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (r *record) named(name string) (found []*record) {
	for _, child := range r.all() {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

func (r *record) value(i int) value {
	if r == nil || i >= len(r.values) {
		return value{}
	}
	return r.values[i]
}

func (r *record) text(i int) string { return string(r.value(i).data) }

// count is the length that the record's array claims.
func (r *record) count() int {
	if r == nil || r.array == nil {
		return 0
	}
	return r.array.count
}

// document is a parsed file. Its arrays are still packed.
type document struct {
	root    *record
	version int
	isText  bool
}

// parse tells the two forms apart by content. Its errors give the remedy.
func parse(data []byte) (document, error) {
	if bytes.HasPrefix(data, []byte(binaryMagic)) {
		return parseBinary(data)
	}
	decoded := bytes.NewBuffer(make([]byte, 0, len(data)+bytes.MinRead))
	_, _ = io.Copy(decoded, text.NewReader(bytes.NewReader(data))) // broken characters are replaced, so it cannot fail
	switch data = decoded.Bytes(); {
	case len(bytes.TrimSpace(data)) == 0:
		return document{}, errors.New("the file is empty; " + copyAgain)
	case bytes.HasPrefix(data, []byte(source.LFSPrefix)):
		return document{}, errors.New(source.LFSMessage)
	}
	return parseText(data)
}

func checkVersion(version int) error {
	if version >= oldestVersion && version <= newestVersion {
		return nil
	}
	return fmt.Errorf("this is FBX %d.%d, and only 7.1 to 7.7 are read; export it again with the version set to FBX 2011 to 2020, "+
		"or convert it with Autodesk's FBX Converter", version/1000, version%1000/100)
}

// names keeps one copy of each record name, since a few recur throughout a file.
type names map[string]string

func (n names) of(name []byte) string {
	known, ok := n[string(name)]
	if !ok {
		known = string(name)
		n[known] = known
	}
	return known
}
