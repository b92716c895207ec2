package alembic

import (
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// maxDepth counts objects from the top down, through instances too.
const maxDepth = 1024

// metadata is pairs, as in "schema=AbcGeom_Xform_v3;isInstance=1".
type metadata string

func (m metadata) get(key string) string {
	for pair := range strings.SplitSeq(string(m), ";") {
		if name, value, _ := strings.Cut(pair, "="); name == key {
			return value
		}
	}
	return ""
}

// object is one of the tree as it is stored, in which an instance only names its source.
type object struct {
	name       string
	isInstance bool
	properties *property
	children   []*object
	byName     map[string]*object
}

// archive reads the tree, without any samples.
type archive struct {
	*reader
	samplings []*sampling
	shared    []metadata // that which is short enough to be stored once
	objects   int
}

func readArchive(r *reader) (top *object) {
	const version, topObject, samplings, sharedMetadata = 0, 2, 4, 5 // the root's links
	a, root := &archive{reader: r, shared: []metadata{""}}, r.root()
	if len(root) <= sharedMetadata {
		r.broken("it is an Ogawa file, but not an Alembic archive")
		return nil
	}
	if number := (&cursor{r, r.data(root[version])}).number(4); number != 0 {
		r.broken("its format's version is %d, and only 0 is known", number)
	}
	for c := (cursor{r, r.data(root[samplings])}); c.more(); {
		a.samplings = append(a.samplings, readSampling(&c))
	}
	for c := (cursor{r, r.data(root[sharedMetadata])}); c.more() && len(a.shared) < inline; {
		a.shared = append(a.shared, metadata(c.text(1)))
	}
	return a.object(root[topObject], 0)
}

// inline is the index of metadata that follows in place.
const inline = 0xff

func (a *archive) metadata(c *cursor, index, lengthSize uint64) metadata {
	switch {
	case index == inline:
		return metadata(c.text(lengthSize))
	case index < uint64(len(a.shared)):
		return a.shared[index]
	}
	a.broken("it refers to metadata that it lacks")
	return ""
}

// object reads a group of its properties, each of its children, and their headers.
func (a *archive) object(group link, depth int) *object {
	const digests = 32 // bytes after the headers
	a.objects++
	a.fail(source.Limit(a.objects, source.MaxObjects, "objects"))
	a.fail(source.Limit(depth, maxDepth, "levels of objects"))
	o, links := &object{}, a.group(group)
	if len(links) == 0 || a.err != nil {
		return o
	}
	if links[0]&dataBit == 0 {
		o.properties = &property{members: a.members(links[0], 0)}
	}
	if links[len(links)-1]&dataBit == 0 {
		return o
	}
	headers := a.data(links[len(links)-1])
	o.byName = map[string]*object{}
	for c := (cursor{a.reader, headers[:max(len(headers)-digests, 0)]}); c.more(); {
		name := c.text(4)
		meta := a.metadata(&c, c.number(1), 4)
		if links = links[1:]; len(links) < 2 {
			a.broken("object %s has no place in the file", source.Quote(name))
			break
		}
		child := a.object(links[0], depth+1)
		child.name, child.isInstance = name, meta.get("isInstance") == "1"
		o.children, o.byName[name] = append(o.children, child), child
	}
	return o
}

// members reads a group of each property of a compound, and their headers.
func (a *archive) members(group link, depth int) (members []*property) {
	const deepest = 3 // .geom, .arbGeomParams, Cd and .vals
	links := a.group(group)
	if len(links) == 0 {
		return nil
	}
	for c := (cursor{a.reader, a.data(links[len(links)-1])}); c.more(); links = links[1:] {
		p := a.propertyHeader(&c)
		if len(links) < 2 {
			a.broken("property %s has no place in the file", source.Quote(p.name))
			break
		}
		if p.group = links[0]; p.kind == compound && depth < deepest {
			p.members = a.members(p.group, depth+1)
		}
		members = append(members, p)
	}
	return members
}

// propertyHeader begins with a word of flags and small fields.
func (a *archive) propertyHeader(c *cursor) *property {
	const hasSampling, hasChanges, isConstant = 1 << 8, 1 << 9, 1 << 11
	info := c.number(4)
	p, size := &property{kind: min(kind(info&3), array)}, uint64(1)<<(info>>2&3)
	if p.kind != compound {
		p.pod, p.extent, p.samples = pod(info>>4&15), int(info>>12&0xff), int(c.number(min(size, 4)))
		switch {
		case info&hasChanges != 0:
			p.firstChange, p.lastChange = int(c.number(min(size, 4))), int(c.number(min(size, 4)))
		case info&isConstant == 0 && p.samples > 1:
			p.firstChange, p.lastChange = 1, p.samples-1
		}
		index := uint64(0)
		if info&hasSampling != 0 {
			index = c.number(size)
		}
		if index < uint64(len(a.samplings)) {
			p.sampling = a.samplings[index]
		} else {
			a.broken("it refers to a time sampling that it lacks")
		}
	}
	p.name = c.text(size)
	p.meta = a.metadata(c, info>>20&0xff, size)
	return p
}
