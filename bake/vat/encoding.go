package vat

import (
	"slices"

	"github.com/vatbake/vatbake/internal/schema"
)

// Encoding is a way to store a value in texels.
type Encoding string

// The encodings. F16 serves positions, directions and bones; F32 positions and
// bones; RGBA8 particle ages.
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
		width, height := m.Layout.ImageSize(role.Texels(encoding), m.Options.Pow2)
		total += int64(width) * int64(height) * int64(encoding.TexelBytes()) * int64(m.Layout.Pages(m.Frames()))
	}
	return total
}
