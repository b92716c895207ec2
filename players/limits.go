package players

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// limits describes the files that an engine's player reads without loss.
type limits struct {
	// containers are the file types it reads, the preferred first.
	containers []string
	// compress, if set, is the only --compress it reads.
	compress string
	// refused gives the reason for each position encoding that it would corrupt.
	refused map[vat.Encoding]string
	// altersAlpha is set if its importer may rewrite texels under a PNG's alpha.
	altersAlpha bool
	// needsCards is set if it draws particles with the bake's mesh.
	needsCards bool
	// maxSize is the largest side it takes; defaultSize, if set, replaces the
	// baker's default.
	maxSize, defaultSize int
}

const (
	alphaReason = "the data would be in a PNG's alpha, under which the importer may repaint texels"
	// editorMaxSize is the largest texture side of Godot, Unity and Unreal.
	editorMaxSize = 16384
	// mostCards is the most particles for which the baker writes a mesh.
	mostCards = 1 << 18
)

func (l limits) configure(options *vat.Options, kind vat.Kind) error {
	if reason, ok := l.refused[options.Position]; ok {
		return refuse(options, "‹position› "+string(options.Position), reason, "‹position› "+l.encodings(kind))
	}
	if l.altersAlpha && (options.Normal == vat.AG8 || options.Normal == vat.XY8 && options.Spare != "") {
		return refuse(options, "‹normal› "+string(options.Normal), alphaReason, "‹normal› xyz8, or oct8 with ‹spare›")
	}
	if options.Container != "" && !slices.Contains(l.containers, options.Container) {
		return refuse(options, "‹container› "+options.Container, "its player does not read that file type",
			"‹container› "+strings.Join(l.containers, " or "))
	}
	if l.compress != "" && options.Compress != "" && options.Compress != l.compress {
		return refuse(options, "‹compress› "+options.Compress, "its player has no decompressor", "‹compress› "+l.compress)
	}
	if options.MaxSize > l.maxSize {
		return fault.Input.Errorf("‹engine› %s takes no texture side over %d: lower ‹maxSize›", options.Engine, l.maxSize)
	}
	if l.needsCards && options.ParticleOptions != nil && options.Count > mostCards {
		return tooManyCards(options)
	}
	options.Compress = cmp.Or(options.Compress, l.compress)
	options.MaxSize = cmp.Or(options.MaxSize, l.defaultSize)
	// Where the encoding's own default file type will do, the choice stays open.
	holders := cmp.Or(options.Position, vat.F16).Containers()
	if options.Container == "" && !slices.Contains(l.containers, holders[0]) {
		options.Container = l.containers[0]
	}
	return nil
}

// encodings lists the values of --position that the engine keeps intact.
func (l limits) encodings(kind vat.Kind) string {
	role := vat.RolePosition
	if kind == vat.KindBone {
		role = vat.RoleBone
	}
	var names []string
	for _, encoding := range role.Encodings() {
		if _, refused := l.refused[encoding]; !refused {
			names = append(names, string(encoding))
		}
	}
	return strings.Join(names, ", ")
}

func refuse(options *vat.Options, flag, reason, instead string) error {
	return fault.Input.Errorf("‹engine› %s cannot use %s: %s; use %s", options.Engine, flag, reason, instead)
}

func tooManyCards(options *vat.Options) error {
	return fault.Input.Errorf("‹engine› %s draws a mesh of cards, which holds up to %d particles: bake fewer, or use ‹engine› webgpu",
		options.Engine, mostCards)
}
