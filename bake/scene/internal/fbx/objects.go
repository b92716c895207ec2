package fbx

import (
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// object is an entry of the file's Objects. Its record's name is its class, such as
// Model or Deformer, and its kind refines that, as LimbNode or Skin do.
type object struct {
	*record
	properties
	id          int64
	label, kind string // the label is the user's name for it
	parts, uses []link // what is connected to it, and what it is connected to
}

// link is one end of a connection, which may attach to a property.
type link struct {
	*object
	property string
}

// place names an object for a message.
func (o *object) place() string {
	if o.label == "" {
		return source.Shorten(o.name) + " " + strconv.FormatInt(o.id, 10)
	}
	return source.Shorten(o.name) + " " + source.Quote(o.label)
}

// linked returns the objects of a class among some links, of any kind if that is empty.
func linked(links []link, class, kind string) (found []*object) {
	for _, l := range links {
		if l.name == class && (kind == "" || l.kind == kind) {
			found = append(found, l.object)
		}
	}
	return found
}

// graph is a file's objects and their connections.
type graph struct {
	objects []*object
	byID    map[int64]*object
}

func (g *graph) ofClass(class string) (found []*object) {
	for _, o := range g.objects {
		if o.name == class {
			found = append(found, o)
		}
	}
	return found
}

func readGraph(doc document) graph {
	templates := map[string]map[string]*record{}
	for _, definition := range doc.root.child("Definitions").named("ObjectType") {
		templates[definition.text(0)] = ownProperties(definition.child("PropertyTemplate"))
	}
	g := graph{byID: map[int64]*object{}}
	for _, entry := range doc.root.child("Objects").all() {
		o := &object{record: entry, properties: properties{ownProperties(entry), templates[entry.name]}, id: entry.value(0).whole, kind: entry.text(2)}
		if !doc.isText {
			o.label, _, _ = strings.Cut(entry.text(1), "\x00\x01")
		} else if class, label, found := strings.Cut(entry.text(1), "::"); found {
			o.label = label
		} else {
			o.label = class
		}
		if o.id != 0 && g.byID[o.id] == nil { // 0 is the scene's root
			g.objects, g.byID[o.id] = append(g.objects, o), o
		}
	}
	type connection struct {
		part, user *object
		property   string
	}
	seen := map[connection]bool{}
	for _, entry := range doc.root.child("Connections").all() {
		c := connection{g.byID[entry.value(1).whole], g.byID[entry.value(2).whole], entry.text(3)}
		if kind := entry.text(0); c.part == nil || c.user == nil || kind != "OO" && kind != "OP" || seen[c] {
			continue
		}
		seen[c] = c.part.name != "Material" // one may fill several of a mesh's slots
		c.user.parts, c.part.uses = append(c.user.parts, link{c.part, c.property}), append(c.part.uses, link{c.user, c.property})
	}
	return g
}

// properties are an object's settings, over the defaults of its class.
type properties struct{ own, defaults map[string]*record }

// firstValue follows a property's name, type, subtype and flags.
const firstValue = 4

func ownProperties(of *record) map[string]*record {
	list := of.child("Properties70").all()
	if len(list) == 0 {
		return nil
	}
	byName := make(map[string]*record, len(list))
	for _, property := range list {
		byName[property.text(0)] = property
	}
	return byName
}

func (p properties) property(name string) *record {
	if own := p.own[name]; own != nil {
		return own
	}
	return p.defaults[name]
}

func (p properties) number(name string, fallback float64) float64 {
	if v := p.property(name).value(firstValue); v.isNumber {
		return v.number
	}
	return fallback
}

func (p properties) vector(name string, fallback mgl64.Vec3) mgl64.Vec3 {
	property := p.property(name)
	for axis := range fallback {
		if v := property.value(firstValue + axis); v.isNumber {
			fallback[axis] = v.number
		}
	}
	return fallback
}
