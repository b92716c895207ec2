package alembic

import (
	"bytes"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// content is what an object adds to a frame. Its instances share it, and any of it may be nil.
type content struct {
	visibility *property
	transform  *transform
	shape      *shape
}

// node is an object, or one instance of it.
type node struct {
	*content
	parent int    // an earlier node, or -1
	path   string // of a shape only
}

// scene lays out the tree with its instances.
type scene struct {
	*reader
	top      *object
	nodes    []node
	tracked  []*property // all that frames read
	skipped  []string    // paths of curves and patches
	contents map[*object]*content
	sources  map[*object]*object
	draws    map[*object]bool
	names    source.Names
}

func readScene(r *reader) *scene {
	s := &scene{reader: r, top: readArchive(r), contents: map[*object]*content{}, sources: map[*object]*object{},
		draws: map[*object]bool{}, names: source.Names{}}
	if r.err == nil && s.isDrawn(s.top, nil) {
		r.left += largeAllowance / 16 // for the paths of instances
		s.add(s.top, -1, nil)
	}
	return s
}

// track prepares a property whose samples make frames.
func (s *scene) track(p *property) *property {
	if p = s.prepare(p); p != nil {
		s.tracked = append(s.tracked, p)
	}
	return p
}

// resolve returns the source of an instance, and any other object itself.
func (s *scene) resolve(o *object) *object { return s.follow(o, 0) }

func (s *scene) follow(o *object, depth int) *object {
	if !o.isInstance || s.err != nil {
		return o
	}
	if known := s.sources[o]; known != nil {
		return known
	}
	s.fail(source.Limit(depth, maxDepth, "instances of instances"))
	path, _, _ := bytes.Cut(s.text(s.sample(s.prepare(o.properties.member(".instanceSource")), 0)), []byte{0})
	found := s.top
	for name := range strings.SplitSeq(strings.TrimPrefix(string(path), "/"), "/") {
		if found = found.byName[name]; found == nil {
			s.broken("%s is an instance of %s, which it lacks", source.Quote(o.name), source.Quote(string(path)))
			return o
		}
		found = s.follow(found, depth+1)
	}
	s.sources[o] = found
	return found
}

// kindOf reads "PolyMesh" from AbcGeom_PolyMesh_v1.
func kindOf(o *object) string {
	schema := o.properties.member(".geom")
	if schema == nil {
		return ""
	}
	kind, _, _ := strings.Cut(strings.TrimPrefix(schema.meta.get("schema"), "AbcGeom_"), "_")
	return kind
}

// isDrawn reports whether there is a shape at or under an object. Others, such as a
// camera's, must not add frames.
func (s *scene) isDrawn(o *object, path []string) bool {
	o = s.resolve(o)
	s.fail(source.Limit(len(path), maxDepth, "levels of objects"))
	if drawn, known := s.draws[o]; known || s.err != nil {
		return drawn
	}
	if s.contents[o] != nil {
		s.broken("%s holds an instance of itself", source.Quote(o.name))
		return false
	}
	c := &content{}
	s.contents[o] = c
	switch kindOf(o) {
	case "PolyMesh", "SubD", "Points":
		c.shape = s.readShape(o, o.properties.member(".geom"))
	case "Curve", "NuPatch":
		s.skipped = append(s.skipped, source.Quote(join(path[max(len(path)-2, 0):])))
	}
	drawn := c.shape != nil
	for _, child := range o.children {
		drawn = s.isDrawn(child, append(path, child.name)) || drawn
	}
	if s.draws[o] = drawn; drawn {
		if schema := o.properties.member(".xform"); schema != nil {
			c.transform = s.readTransform(schema)
		}
		c.visibility = s.track(o.properties.member("visible"))
	}
	return drawn
}

func join(path []string) string { return strings.Join(path, "/") }

// add lists an object that is drawn, and those under it.
func (s *scene) add(o *object, parent int, path []string) {
	s.fail(source.Limit(len(s.nodes)+1, source.MaxObjects, "objects and instances"))
	s.fail(source.Limit(len(path), maxDepth, "levels of objects"))
	if !s.spend(int64(len(o.children))) {
		return
	}
	n, index := node{content: s.contents[o], parent: parent}, len(s.nodes)
	if n.shape != nil {
		for _, name := range path {
			s.spend(int64(len(name) + 1))
		}
		if s.err == nil {
			n.path = s.names.Unique(source.Printable("/" + join(path)))
		}
	}
	s.nodes = append(s.nodes, n)
	for _, child := range o.children {
		if target := s.resolve(child); s.draws[target] {
			s.add(target, index, append(path, child.name))
		}
	}
}
