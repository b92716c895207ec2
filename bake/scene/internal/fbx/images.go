package fbx

import (
	"bytes"
	"encoding/base64"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// images holds each of a file's images once.
type images struct {
	embedded map[string]*record         // the Content of each path; only one Video of a path has it
	read     map[imageKey]*source.Image // nil for one that cannot be read
	merged   map[[2]*source.Image]*source.Image
}

// imageKey is where an image comes from: one or the other.
type imageKey struct {
	content *record
	path    string
}

func (r *reader) findEmbeddedImages() {
	r.images = images{map[string]*record{}, map[imageKey]*source.Image{}, map[[2]*source.Image]*source.Image{}}
	for _, video := range r.ofClass("Video") {
		content := video.child("Content")
		for _, name := range statedPaths(video) {
			if len(content.value(0).data) > 0 {
				r.images.embedded[name] = content
			}
		}
	}
}

// statedPaths returns those of a Texture or a Video, with forward slashes.
func statedPaths(o *object) (paths []string) {
	for _, field := range []string{"RelativeFilename", "FileName", "Filename"} {
		if name := o.child(field).text(0); name != "" {
			paths = append(paths, strings.ReplaceAll(name, `\`, "/"))
		}
	}
	return paths
}

// likelyPaths adds where an image is once the model has left the artist's machine:
// under ever less of its path, then in a folder of textures.
func likelyPaths(stated []string) []string {
	const mostFolders = 3
	paths := slices.Clone(stated)
	for kept := mostFolders; kept >= 0; kept-- {
		for _, name := range stated {
			if steps := strings.Split(name, "/"); len(steps) > kept+1 && !slices.Contains(steps[len(steps)-kept-1:], "..") {
				paths = append(paths, path.Join(steps[len(steps)-kept-1:]...))
			}
		}
	}
	for _, name := range stated {
		paths = append(paths, "textures/"+path.Base(name), "../textures/"+path.Base(name))
	}
	return paths
}

// image returns nil for no texture, and after a warning for one that cannot be read.
func (r *reader) image(texture *object) *source.Image {
	if texture == nil {
		return nil
	}
	stated := statedPaths(texture)
	var content *record
	if videos := linked(texture.parts, "Video", ""); videos != nil {
		stated, content = append(stated, statedPaths(videos[0])...), videos[0].child("Content")
	}
	for _, name := range stated {
		if len(content.value(0).data) == 0 {
			content = r.images.embedded[name]
		}
	}
	key := imageKey{content: content}
	if content == nil && stated == nil {
		r.Warnf("%s: it is not made from an image, so it is left out; bake it into one", texture.place())
		return nil
	} else if content == nil {
		key.path = r.Disk.Locate(r.Path, likelyPaths(stated))
	}
	image, known := r.images.read[key]
	if !known {
		image = r.ReadImage(texture.place(), path.Base(append(stated, texture.label)[0]), key.path, r.decodeContent(content))
		r.images.read[key] = image
	}
	return image
}

// decodeContent returns nil for no content. A text file has base64, in pieces.
func (r *reader) decodeContent(content *record) []byte {
	if content == nil || !r.isText {
		return content.value(0).data
	}
	var text []byte
	data := []byte{}
	for i, piece := range content.values {
		if text = append(text, piece.data...); i == len(content.values)-1 || bytes.HasSuffix(text, []byte("=")) {
			data, _ = base64.StdEncoding.AppendDecode(data, text) // what is damaged is then no image
			text = text[:0]
		}
	}
	return data
}

// URIs returns every path at which Read might look for an image.
func URIs(file io.Reader) (uris []string) {
	data, _ := io.ReadAll(file) // Read explains a broken file
	doc, _ := parse(data)
	for _, entry := range doc.root.child("Objects").all() {
		if entry.name == "Texture" || entry.name == "Video" {
			uris = append(uris, likelyPaths(statedPaths(&object{record: entry}))...)
		}
	}
	return uris
}
