package tile

import (
	"encoding/binary"

	"github.com/vatbake/vatbake/internal/texfile"
)

type arrangeRecord struct{ Texels, Width, Words uint32 }

// arrange is the Go twin of arrange.wgsl: it copies interleaved RGBA rows
// into a file's order. The two default formats have loops of their own.
func arrange(file, rgba *texfile.Rows) {
	for y := range rgba.Count {
		from, to := rgba.Row(y), file.Row(y)
		switch {
		case file.Channels == 3 && file.Sample == texfile.Uint8:
			dropAlpha(to, from)
		case file.Channels == 3 && file.Sample == texfile.Half:
			splitHalves(to, from)
		default:
			for x := range rgba.Width {
				file.Set(x, y, rgba.At(x, y))
			}
		}
	}
}

func dropAlpha(rgb, rgba []byte) {
	// Each texel's alpha is overwritten by the next one's red.
	for ; len(rgba) >= 8; rgb, rgba = rgb[3:], rgba[4:] {
		binary.LittleEndian.PutUint32(rgb, binary.LittleEndian.Uint32(rgba))
	}
	copy(rgb, rgba[:3])
}

func splitHalves(planes, rgba []byte) {
	size := len(planes) / 3
	blue, green, red := planes[:size], planes[size:2*size], planes[2*size:]
	for at := 0; len(rgba) >= 8; at, rgba = at+2, rgba[8:] {
		texel := binary.LittleEndian.Uint64(rgba)
		binary.LittleEndian.PutUint16(red[at:], uint16(texel))
		binary.LittleEndian.PutUint16(green[at:], uint16(texel>>16))
		binary.LittleEndian.PutUint16(blue[at:], uint16(texel>>32))
	}
}
