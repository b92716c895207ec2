package draft

import (
	"fmt"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/players"
)

// The limits of one bake, checked before any work.
const (
	MaxFrames       = 10_000_000 // 92 hours at 30 frames a second
	MaxTextureBytes = 256 << 30
	maxPages        = 10_000
)

// New lays out what a kind of bake contains, and names its files. It refuses what
// is over the limits of a bake, or of the engine.
func New(name string, settings Settings, contents vat.Manifest) (*vat.Manifest, error) {
	m := &contents
	m.Format, m.Version, m.Options, m.Checksums = vat.FormatName, vat.Version, vat.Options(settings), map[string]string{}
	if m.Frames() > MaxFrames {
		return nil, fault.Input.Errorf("the clips come to %d frames and the limit is %d; lower ‹fps›, or bake fewer at once", m.Frames(), MaxFrames)
	}
	texels := 1
	for _, role := range m.Textures.Roles() {
		texels = max(texels, role.Texels(m.Textures.Get(role).Encoding))
	}
	var err error
	if m.Layout, err = vat.PlanLayout(m.Elements, texels, m.Frames(), m.Options.MaxSize, m.Options.Pow2); err != nil {
		return nil, fault.Input.Wrap(err)
	}
	pages := m.Layout.Pages(m.Frames())
	if size := m.TextureBytes(); size > MaxTextureBytes {
		return nil, fault.Input.Errorf("the textures come to %d GiB and the limit is %d GiB; lower ‹fps›, or bake less at once", size>>30, MaxTextureBytes>>30)
	}
	if pages > maxPages {
		return nil, fault.Input.Errorf("each texture would take %d files and the limit is %d; raise ‹maxSize›, or bake fewer frames", pages, maxPages)
	}
	for _, role := range m.Textures.Roles() {
		texture := m.Textures.Get(role)
		container := texture.Encoding.Containers()[0]
		if m.Options.Container == string(texfile.KTX2) {
			container = m.Options.Container
		}
		texture.Files = make([]string, pages)
		for page := range texture.Files {
			texture.Files[page] = vat.PageName(name, role, page, container)
		}
	}
	return m, players.Check(m)
}

// Warnings names what an importer may damage in a laid-out bake.
func Warnings(m *vat.Manifest) []string {
	warnings := players.Warnings(m)
	if m.Mesh != "" && max(m.Layout.Width, m.Layout.RowsPerFrame) > vat.HalfExactLimit {
		warnings = append(warnings, fmt.Sprintf("a frame is %d by %d elements, and half-precision UVs are exact only up to %d: import the mesh with full-precision UVs",
			m.Layout.Width, m.Layout.RowsPerFrame, vat.HalfExactLimit))
	}
	alternative := ""
	if players.Configure(&vat.Options{Engine: m.Options.Engine, Container: string(texfile.KTX2)}, m.Kind) == nil {
		alternative = ", or use ‹container› ktx2"
	}
	for _, role := range m.Textures.Roles() {
		if m.Textures.Get(role).UsesAlpha(role) && m.PageFormat(role).Container == texfile.PNG {
			warnings = append(warnings, fmt.Sprintf("the %s texture keeps data in a PNG's alpha, which importers alter: turn off premultiplying and alpha border fixes%s", role, alternative))
		}
	}
	return warnings
}
