package vat

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

// Encoding is a way to store a value in texels.
type Encoding string

// The encodings. Role.Encodings tells which a texture may have.
const (
	F16      Encoding = "f16"
	F32      Encoding = "f32"
	Unorm16  Encoding = "unorm16"
	Unorm8   Encoding = "unorm8"
	Split16  Encoding = "split16"
	F32Bytes Encoding = "f32bytes"
	XYZ8     Encoding = "xyz8"
	Oct8     Encoding = "oct8"
	XY8      Encoding = "xy8"
	AG8      Encoding = "ag8"
	RGBA8    Encoding = "rgba8"
	SRGB8    Encoding = "srgb8"
	SRGBA8   Encoding = "srgba8"
	// None asks for no normal texture. It appears only in Options.
	None Encoding = "none"
)

// Encodings returns the encodings that a texture of this role may have.
func (r Role) Encodings() (encodings []Encoding) {
	for _, row := range schema.Encodings {
		if slices.Contains(row.Roles, string(r)) {
			encodings = append(encodings, Encoding(row.Name))
		}
	}
	return encodings
}

// Texels returns how many texels one element takes, or 0 if the role has no such encoding.
func (r Role) Texels(e Encoding) int {
	row, _ := schema.Find(r, e)
	return row.Texels
}

// TexelBytes returns the size of one RGBA texel in GPU memory, or 0 if there is no such encoding.
func (e Encoding) TexelBytes() int {
	if row, err := schema.Find("", e); err == nil {
		return 4 * row.Sample.Bytes()
	}
	return 0
}

// TextureBytes returns the GPU memory that all pages of all textures take.
func (m *Manifest) TextureBytes() int64 {
	var total int64
	for _, role := range m.Textures.Roles() {
		encoding := m.Textures.Get(role).Encoding
		width, height := m.layoutOf(role).ImageSize(role.Texels(encoding), m.Options.Pow2)
		total += int64(width) * int64(height) * int64(encoding.TexelBytes()) * int64(m.Pages(role))
	}
	return total
}

// PageName returns the file name of one page of a bake's texture.
func PageName(bake string, role Role, page int, container string) string {
	return fmt.Sprintf("%s.%s.%d.%s", bake, role, page, container)
}

// Containers returns the file types that hold the encoding, the default first.
// An unknown encoding has none.
func (e Encoding) Containers() []string {
	row, _ := schema.Find("", e)
	return slices.Clone(row.Containers)
}

// UsesAlpha reports whether a texture of this role keeps data in alpha.
func (t *Texture) UsesAlpha(role Role) bool {
	row, _ := schema.Find(role, t.Encoding)
	return row.UsesAlpha(t.Spare != "")
}

// PageFormat describes the files that vatbake writes for one texture. That of an
// unknown encoding is zero, and no file has it.
func (m *Manifest) PageFormat(role Role) texfile.Format {
	texture := m.Textures.Get(role)
	row, err := schema.Find(role, texture.Encoding)
	if err != nil {
		return texfile.Format{}
	}
	format := texfile.Format{Container: texfile.Container(strings.TrimPrefix(path.Ext(texture.Files[0]), ".")), Sample: row.Sample, Channels: 3}
	if format.Container.HoldsAll() || texture.UsesAlpha(role) {
		format.Channels = 4
	}
	format.Width, format.Height = m.layoutOf(role).ImageSize(row.Texels, m.Options.Pow2)
	return format
}
