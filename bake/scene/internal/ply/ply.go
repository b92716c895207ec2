// Package ply reads PLY meshes and point clouds as the frames of a cache.
package ply

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/vatbake/vatbake/bake/scene/internal/sequence"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/bake/scene/internal/words"
)

// Open is the sequence.Format of PLY.
func Open(context.Context, []source.CacheFile, *source.Cache) (sequence.Reader, error) {
	return read, nil
}

// mesh is a file's tables. Either is nil if it has no records.
type mesh struct {
	vertices, faces *table
	borrowed        bool // they lie in the bytes that parse was given
}

var normalNames = [][]string{{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}}

func read(file source.CacheFile) (objects []source.Object, err error) {
	err = file.Lend(func(data []byte) error {
		m, err := parse(data)
		if err != nil || m.vertices == nil {
			return err
		}
		place := m.vertices.findAll([]string{"x"}, []string{"y"}, []string{"z"})
		if place == nil {
			return source.Malformed("its vertices lack x, y or z")
		}
		objects = []source.Object{{Positions: m.vertices.floats(place...)}}
		object := &objects[0]
		if m.faces == nil {
			return m.describePoints(object)
		}
		object.Topology, object.Surface = m.topology(), later(file, m, (*mesh).surface)
		if m.vertices.findAll(normalNames...) != nil {
			object.Normals = later(file, m, (*mesh).normals)
		}
		return nil
	})
	return objects, err
}

// later puts off decoding. A binary file is read again then, which costs less than a copy
// of every frame would.
func later[T any](file source.CacheFile, m *mesh, decode func(*mesh) (T, error)) func() (T, error) {
	if !m.borrowed {
		return func() (T, error) {
			result, err := decode(m)
			return result, file.Wrap(err)
		}
	}
	return func() (result T, err error) {
		err = file.Lend(func(data []byte) error {
			again, err := parse(data)
			if err != nil {
				return err
			}
			if again.faces == nil {
				return source.ErrChanged
			}
			result, err = decode(again)
			return err
		})
		return result, err
	}
}

func (m *mesh) normals() (source.Values, error) {
	direction := m.vertices.findAll(normalNames...)
	if direction == nil {
		return source.Values{}, source.ErrChanged
	}
	return source.Values{Numbers: m.vertices.floats(direction...)}, nil
}

func (m *mesh) describePoints(object *source.Object) (err error) {
	object.Colors = m.vertices.colors()
	if width := m.vertices.find(false, "width", "size", "diameter"); width != nil {
		object.Sizes = m.vertices.floats(width)
	} else if radius := m.vertices.find(false, "radius", "pscale"); radius != nil {
		object.Sizes = m.vertices.floats(radius)
		for i := range object.Sizes {
			object.Sizes[i] *= 2
		}
	}
	if id := m.vertices.find(false, "id", "particle_id"); id != nil {
		object.IDs, err = m.vertices.ids(id)
	}
	return err
}

func parse(data []byte) (*mesh, error) {
	const longestHeader = 1 << 16 // of a binary file; real ones have a few hundred bytes
	s := words.New(data[:min(len(data), longestHeader)])
	h, err := readHeader(s)
	if (err != nil || h.order == nil) && len(data) > longestHeader {
		s = words.New(data)
		h, err = readHeader(s)
	}
	if err != nil {
		return nil, err
	}
	for _, e := range h.elements {
		if err := e.check(); err != nil {
			return nil, err
		}
	}
	if h.order == nil {
		body, err := toBinary(s, h.elements)
		if err != nil {
			return nil, err
		}
		return h.locate(body)
	}
	if !bytes.HasPrefix(data, s.Text[:s.At]) {
		return nil, source.Malformed("it is binary, but has been saved as text")
	}
	// The body may begin with any byte, so the header's last line ends as its first does.
	body, ending := data[s.At:], 1
	if first := bytes.IndexAny(data, "\r\n"); bytes.HasPrefix(body, []byte("\r\n")) && (data[first] == '\n' || data[first+1] == '\n') {
		ending = 2
	}
	return h.locate(body[min(ending, len(body)):])
}

func (e *element) check() error {
	switch {
	case e.count == 0:
	case e.name == "vertex":
		return source.Limit(e.count, source.MaxPoints, "points")
	case e.name == "tristrips":
		return errors.New("triangle strips are not supported; export it with faces")
	case e.name == "face" && (e.indexList() == nil || e.indexList().float):
		return source.Malformed("its faces lack a list of whole numbers named vertex_indices")
	}
	return nil
}

// locate finds the tables in a binary body.
func (h *header) locate(body []byte) (*mesh, error) {
	m := &mesh{borrowed: h.order != nil}
	for _, e := range h.elements {
		t, size := &table{e, body, h.order == binary.BigEndian}, e.count*e.stride
		var err error
		switch {
		case e.count == 0:
			continue
		case !e.hasLists && size > len(body):
			err = e.truncated(len(body) / e.stride)
		case e.name == "face" && t.evenSides() > 0:
			size = len(body)
		case e.hasLists:
			size, err = t.walk(func(*property, []byte) {})
		}
		if err != nil {
			return nil, err
		}
		switch t.data, body = body[:size], body[size:]; e.name {
		case "vertex":
			m.vertices = t.withoutLists()
		case "face":
			m.faces = t
		}
	}
	if len(bytes.TrimSpace(body)) > 0 {
		return nil, source.Malformed("it has %d bytes more than its header counts", len(body))
	}
	if m.faces != nil && m.vertices == nil {
		return nil, source.Malformed("it has faces but no vertices")
	}
	return m, nil
}
