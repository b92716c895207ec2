package fbx

import (
	"bytes"
	"image"
	"image/color"
	"image/png"

	"golang.org/x/image/draw"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// withOpacity returns a colour image, or white for nil, whose alpha is an opacity map.
// FBX keeps the two apart, and the playback mesh cannot.
func (r *reader) withOpacity(place string, colour, opacity *source.Image) *source.Image {
	key := [2]*source.Image{colour, opacity}
	if colour == opacity || colour != nil && bytes.Equal(colour.Data, opacity.Data) {
		return colour
	} else if merged, known := r.images.merged[key]; known {
		return merged
	}
	r.images.merged[key] = colour
	var paint image.Image = image.White
	mask := r.decodeImage(place, opacity)
	if colour != nil && mask != nil {
		paint = r.decodeImage(place, colour)
	}
	if mask == nil || paint == nil {
		return colour
	}
	size := mask.Bounds()
	if colour != nil {
		size = paint.Bounds()
	}
	merged, alphas := image.NewNRGBA(size), image.NewNRGBA(size)
	draw.Draw(merged, size, paint, size.Min, draw.Src)
	draw.ApproxBiLinear.Scale(alphas, size, mask, mask.Bounds(), draw.Src, nil)
	isGrey := alphas.Opaque() // a map without alpha holds opacity as brightness
	for i := 0; i < len(merged.Pix); i += 4 {
		if merged.Pix[i+3] = alphas.Pix[i+3]; isGrey {
			merged.Pix[i+3], _, _ = color.RGBToYCbCr(alphas.Pix[i], alphas.Pix[i+1], alphas.Pix[i+2])
		}
	}
	var encoded bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, merged) // a buffer takes it all
	r.images.merged[key] = &source.Image{Name: opacity.Name, MIMEType: "image/png", Data: encoded.Bytes()}
	return r.images.merged[key]
}

// decodeImage returns nil after a warning.
func (r *reader) decodeImage(place string, from *source.Image) (decoded image.Image) {
	const mostPixels, numbersInPixel = 1 << 25, 2 // two images of 4096 by 4096
	config, _, err := image.DecodeConfig(bytes.NewReader(from.Data))
	if pixels := config.Width * config.Height; err == nil && pixels > 0 && pixels <= mostPixels && r.Spend(place, numbersInPixel*pixels) {
		if decoded, _, err = image.Decode(bytes.NewReader(from.Data)); err == nil {
			return decoded
		}
	}
	r.Warnf("%s: its opacity map is left out, as %s is too large or cannot be decoded; put the opacity in the alpha of the colour image",
		place, source.Quote(from.Name))
	return nil
}
