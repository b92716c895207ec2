package preview

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// In pixels.
const (
	letterSize   = 12
	textMargin   = 6
	legendHeight = 40
)

// captions write on pictures, in an ink that shows on their background.
type captions struct {
	face font.Face
	ink  *image.Uniform
}

func newCaptions(background color.RGBA) (captions, error) {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return captions{}, err
	}
	ink := color.RGBA{0x2a, 0x31, 0x40, 0xff}
	if color.GrayModel.Convert(background).(color.Gray).Y < 0x80 {
		ink = color.RGBA{0xd0, 0xd6, 0xe0, 0xff}
	}
	const pixelsAsPoints = 72
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: letterSize, DPI: pixelsAsPoints, Hinting: font.HintingFull})
	return captions{face, image.NewUniform(ink)}, err
}

// write starts text on a baseline, and cuts it off at the edge of a box.
func (c captions) write(picture *image.RGBA, box image.Rectangle, x, y int, text string) {
	drawer := font.Drawer{Dst: picture.SubImage(box).(*image.RGBA), Src: c.ink, Face: c.face, Dot: fixed.P(x, y)}
	drawer.DrawString(text)
}

// label writes in the bottom left corner of a cell, which is mostly ground.
func (c captions) label(picture *image.RGBA, cell image.Rectangle, text string) {
	c.write(picture, cell.Inset(textMargin/2), cell.Min.X+textMargin, cell.Max.Y-textMargin-1, text)
}

// legend draws the heat map's scale along the bottom of a picture. Top is in
// metres, as glTF's units are.
func (c captions) legend(picture *image.RGBA, top float64) {
	const widest, thickness, inset = 420, 10, 32
	width := max(min(picture.Rect.Dx()-2*inset, widest), 2)
	left, y := (picture.Rect.Dx()-width)/2, picture.Rect.Max.Y-legendHeight+textMargin
	for x := range width {
		shade := image.NewUniform(heatColor(float64(x) / float64(width-1)))
		draw.Draw(picture, image.Rect(left+x, y, left+x+1, y+thickness), shade, image.Point{}, draw.Src)
	}
	for decade := range heatDecades + 1 {
		text := millimetres(top * math.Pow10(decade-heatDecades))
		x := left + width*decade/heatDecades - font.MeasureString(c.face, text).Round()/2
		c.write(picture, picture.Rect, x, y+thickness+letterSize+textMargin/2, text)
	}
}

func millimetres(metres float64) string {
	// Rounding to three digits first drops the noise of the division.
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(1000*metres, 'g', 3, 64), 64) // it was just formatted
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " mm"
}
