// Package fbxtest builds FBX files for tests, in the binary and the text form.
package fbxtest

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Record is one entry of a file's tree. A value is an int, an int64, a float64, a string,
// bytes, or a slice of int32, int64, float32 or float64.
type Record struct {
	Name     string
	Values   []any
	Children []*Record
}

// objectName is spelt differently in the two forms.
type objectName struct{ class, label string }

// Add appends a child and returns it.
func (r *Record) Add(name string, values ...any) *Record {
	child := &Record{Name: name, Values: values}
	r.Children = append(r.Children, child)
	return child
}

// With sets the values of a child, which it adds if need be, and returns r.
func (r *Record) With(name string, values ...any) *Record {
	r.Child(name).Values = values
	return r
}

// Child returns the first of a name, which it adds if need be.
func (r *Record) Child(name string) *Record {
	if i := slices.IndexFunc(r.Children, func(child *Record) bool { return child.Name == name }); i >= 0 {
		return r.Children[i]
	}
	return r.Add(name)
}

// Set adds a property, and returns r.
func (r *Record) Set(name string, values ...any) *Record {
	r.Child("Properties70").Add("P", append([]any{name, "", "", "A"}, values...)...)
	return r
}

// Binary encodes the file. Long arrays are deflated.
func (f *File) Binary() []byte {
	data := append([]byte("Kaydara FBX Binary  \x00\x1a"), 0)
	if f.Order == binary.BigEndian {
		data[len(data)-1] = 1
	}
	data = f.put(data, uint32(f.Version))
	for _, r := range f.sections() {
		data = f.appendRecord(data, r)
	}
	return append(f.appendSizes(data, 0, 0, 0), 0)
}

func (f *File) put(data []byte, values ...any) []byte {
	for _, value := range values {
		data, _ = binary.Append(data, f.Order, value) // each has a fixed size
	}
	return data
}

func (f *File) appendSizes(data []byte, sizes ...int) []byte {
	for _, size := range sizes {
		if f.Version >= 7500 {
			data = f.put(data, uint64(size))
		} else {
			data = f.put(data, uint32(size))
		}
	}
	return data
}

func (f *File) appendRecord(data []byte, r *Record) []byte {
	start := len(data)
	data = append(append(f.appendSizes(data, 0, 0, 0), byte(len(r.Name))), r.Name...)
	valuesStart := len(data)
	for _, value := range r.Values {
		data = f.appendValue(data, value)
	}
	valueBytes := len(data) - valuesStart
	for _, child := range r.Children {
		data = f.appendRecord(data, child)
	}
	if r.Children != nil {
		data = append(f.appendSizes(data, 0, 0, 0), 0)
	}
	copy(data[start:], f.appendSizes(nil, len(data), len(r.Values), valueBytes))
	return data
}

func (f *File) appendValue(data []byte, value any) []byte {
	switch value := value.(type) {
	case int:
		return f.put(append(data, 'I'), int32(value))
	case int64:
		return f.put(append(data, 'L'), value)
	case float64:
		return f.put(append(data, 'D'), value)
	case objectName:
		return f.appendValue(data, value.label+"\x00\x01"+value.class)
	case string:
		return append(f.put(append(data, 'S'), uint32(len(value))), value...)
	case []byte:
		return append(f.put(append(data, 'R'), uint32(len(value))), value...)
	}
	kind := map[string]byte{"[]int32": 'i', "[]int64": 'l', "[]float32": 'f', "[]float64": 'd'}[fmt.Sprintf("%T", value)]
	elements, encoding := f.put(nil, value), uint32(0)
	if len(elements) > 64 {
		var packed bytes.Buffer
		w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // the level is valid, and a buffer takes it all
		_, _ = w.Write(elements)
		_ = w.Close()
		elements, encoding = packed.Bytes(), 1
	}
	return append(f.put(append(data, kind), uint32(reflect.ValueOf(value).Len()), encoding, uint32(len(elements))), elements...)
}

// Text encodes the file as Autodesk's programs do.
func (f *File) Text() []byte {
	data := fmt.Appendf(nil, "; FBX %d.%d.0 project file\n\n", f.Version/1000, f.Version%1000/100)
	for _, r := range f.sections() {
		data = f.appendText(data, r, "")
	}
	return data
}

func (f *File) appendText(data []byte, r *Record, indent string) []byte {
	var words []string
	for _, value := range r.Values {
		words = append(words, f.spell(r.Name, value, indent))
	}
	data = fmt.Appendf(data, "%s%s: %s", indent, r.Name, strings.Join(words, ", "))
	if r.Children != nil {
		data = append(data, " {\n"...)
		for _, child := range r.Children {
			data = f.appendText(data, child, indent+"\t")
		}
		data = append(data, indent+"}"...)
	}
	return append(data, '\n')
}

func (f *File) spell(record string, value any, indent string) string {
	switch value := value.(type) {
	case int, int64, float64:
		return fmt.Sprint(value)
	case objectName:
		return f.spell(record, value.class+"::"+value.label, indent)
	case string:
		return `"` + strings.ReplaceAll(value, `"`, "&quot;") + `"`
	case []byte:
		half := len(value) / 6 * 3
		return fmt.Sprintf(",\n%q,\n%q", base64.StdEncoding.EncodeToString(value[:half]), base64.StdEncoding.EncodeToString(value[half:]))
	case []float32:
		if record == "KeyAttrDataFloat" && f.Version >= 7200 {
			var bits []int32
			for _, x := range value {
				bits = append(bits, int32(math.Float32bits(x)))
			}
			return f.spell(record, bits, indent)
		}
	}
	numbers := strings.ReplaceAll(strings.Trim(fmt.Sprint(value), "[]"), " ", ",")
	return fmt.Sprintf("*%d {\n%s\ta: %s\n%s}", reflect.ValueOf(value).Len(), indent, numbers, indent)
}
