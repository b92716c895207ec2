package preview

import (
	"bytes"
	"context"
	"image"
	"image/gif"
	"maps"
	"math"
	"slices"
)

// paletteFrames are spread over a GIF to choose its one palette. A palette for
// each frame would flicker.
const paletteFrames = 6

func (r *renderer) encodeGIF(ctx context.Context, file *bytes.Buffer) (err error) {
	frames, drawn := r.board.frames, map[int]*image.RGBA{}
	samples := min(paletteFrames, frames)
	for i := range samples {
		if drawn[i*frames/samples], err = r.frame(ctx, i*frames/samples); err != nil {
			return err
		}
	}
	colors := newPalette(slices.Collect(maps.Values(drawn)), r.options.Background.encoded(), r.options.Colors-1)
	film := newFilm(colors, r.size(), float64(r.options.Lossy))
	for frame := range frames {
		picture := drawn[frame]
		if picture == nil {
			if picture, err = r.frame(ctx, frame); err != nil {
				return err
			}
		}
		// Delays are whole hundredths, so it is their sum that is rounded.
		hundredths := func(frame int) int { return int(math.Round(100 * float64(frame) / r.board.fps)) }
		film.add(picture, hundredths(frame+1)-hundredths(frame))
	}
	return gif.EncodeAll(file, &film.GIF)
}
