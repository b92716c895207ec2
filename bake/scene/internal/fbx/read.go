// Package fbx reads FBX 7, binary and text, into the plain structs of package source.
//
// A file is a tree of records, which lists objects and the connections between them.
// The reader reduces each node's chain of pivots to a translation, a rotation and a
// scale, and each take's curves to linear keys. docs/fbx.md has the rules.
package fbx

import (
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// reader is one FBX file being read.
type reader struct {
	*source.File
	document
	graph
	settings
	model source.Model

	nodes     []*node // parents first
	nodeOf    map[*object]*node
	takes     []*take
	materials map[materialKey]*source.Material
	images    images
}

// Read reads a binary or a text file, which it tells apart by content.
func Read(f *source.File) source.Model {
	r := &reader{File: f, nodeOf: map[*object]*node{}, materials: map[materialKey]*source.Material{}}
	r.model.Looks.Extensions = map[string]bool{}
	r.Run(r.readObjects, r.readSettings, r.warnOfUnsupported, r.warnOfAssimpUnits, r.readHierarchy, r.readTakes, r.planInheritance,
		r.placeNodes, r.findEmbeddedImages, r.readMeshes, r.sampleTakes, r.restInBindPose)
	if r.Err != nil {
		return source.Model{}
	}
	return r.model
}

func (r *reader) readObjects() {
	var err error
	if r.document, err = parse(r.Data); err != nil {
		r.Failf("%w", err)
		return
	}
	for _, section := range []string{"Objects", "Connections"} {
		if r.root.child(section) == nil {
			r.Failf("%s: the section is missing, so the file may be truncated; %s", section, copyAgain)
		}
	}
	r.graph = readGraph(r.document)
}
