package source

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/webp"
)

// Looks is what the playback mesh carries over from the model as a whole.
type Looks struct {
	Copyright  string
	Variants   any             // the list that Variant.Choices index, passed through
	Extensions map[string]bool // those in Fields; true where a viewer must support it
}

// Fields is a tree of values that the playback mesh takes as they are, so it has
// that mesh's keys. A *Texture, *Sampler or *Image in it is stored once, and
// replaced by its number:
//
//	Fields{"normalTexture": Fields{"index": &Texture{Fields{"source": image}}}}
type Fields = map[string]any

// Material is shared by the primitives that are drawn with it.
type Material struct {
	Order  int // the playback mesh lists materials by this, then by first use
	Fields Fields
	UVSets []int // those that its textures are mapped by
	// Load, if set, completes the fields above. It runs only for a material that is
	// baked, so that no other's images are read.
	Load func(*Material)
}

// Variant is a material that a primitive has under some of the model's variants.
type Variant struct {
	Material *Material
	Choices  []int
}

// Texture pairs an image with a sampler.
type Texture struct{ Fields Fields }

// Sampler says how a texture is filtered and wrapped.
type Sampler struct{ Fields Fields }

// Image is an encoded image, from File.ReadImage.
type Image struct {
	Name, MIMEType string
	Data           []byte
}

// imageFormats are those that the playback mesh can hold.
var imageFormats = []struct {
	mimeType  string
	offset    int
	signature string
	header    func(io.Reader) (image.Config, error) // nil where Go has no decoder
}{
	{"image/png", 0, "\x89PNG\r\n\x1a\n", png.DecodeConfig},
	{"image/jpeg", 0, "\xff\xd8\xff", jpeg.DecodeConfig},
	{"image/webp", 8, "WEBP", webp.DecodeConfig},
	{"image/ktx2", 0, "\xabKTX 20\xbb\r\n\x1a\n", nil},
	{"image/avif", 4, "ftypavif", nil},
	{"image/vnd-ms.dds", 0, "DDS |\x00\x00\x00", nil},
}

// imageType goes by content, so that a model cannot have some other file
// copied into the output by calling it a texture. It returns "" for those.
func imageType(data []byte) string {
	for _, format := range imageFormats {
		if len(data) < format.offset || !bytes.HasPrefix(data[format.offset:], []byte(format.signature)) {
			continue
		}
		if format.header != nil {
			_, err := format.header(bytes.NewReader(data))
			if _, rareJPEG := err.(jpeg.UnsupportedError); err != nil && !rareJPEG { //nolint:errorlint // never wrapped
				return ""
			}
		}
		return format.mimeType
	}
	return ""
}

// ReadImage takes the embedded bytes, or if they are nil those behind the URI. It
// warns about an image that is missing or is not one, and then returns nil.
func (f *File) ReadImage(place, name, uri string, data []byte) *Image {
	const without = "the bake goes on without this image"
	var path string
	var err error
	if data == nil && f.Err == nil {
		data, path, err = f.Disk.Fetch(f.Path, uri)
	}
	if path != "" {
		place += ": " + Quote(uri)
	}
	switch mimeType := imageType(data); {
	case err != nil:
		f.Warnf("%s: %v (%s)", place, err, without)
	case bytes.HasPrefix(data, []byte(LFSPrefix)):
		f.Warnf("%s: %s (%s)", place, LFSMessage, without)
	case mimeType == "":
		f.Warnf("%s: it is not a PNG, JPEG, WebP, KTX2, AVIF or DDS image; convert it to PNG (%s)", place, without)
	case f.Spend(place, len(data)/4):
		if path != "" {
			f.Disk.Record(path, data)
		}
		return &Image{Printable(name), mimeType, data}
	}
	return nil
}
