package vat

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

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
	if format.Container == texfile.KTX2 || texture.UsesAlpha(role) {
		format.Channels = 4
	}
	format.Width, format.Height = m.Layout.ImageSize(row.Texels, m.Options.Pow2)
	return format
}
