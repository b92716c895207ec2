package vat

import (
	"fmt"
	"math/bits"
)

// HalfExactLimit is the largest whole number that survives an importer
// storing the lookup attribute as half floats.
const HalfExactLimit = 2048

// Layout places elements and frames in the pages of every texture of a bake.
type Layout struct {
	Width         int `json:"width"` // in elements
	RowsPerFrame  int `json:"rowsPerFrame"`
	FramesPerPage int `json:"framesPerPage"`
}

// PlanLayout lays out frames of elements that each take up to the given number
// of texels, with no image side above maxSize even after padding for pow2.
func PlanLayout(elements, texels, frames, maxSize int, pow2 bool) (Layout, error) {
	side := maxSize
	if pow2 && side > 0 {
		side = 1 << (bits.Len(uint(side)) - 1)
	}
	widest := side / texels
	if widest < 1 || ceilDiv(elements, widest) > side {
		return Layout{}, fmt.Errorf("one frame of %d elements does not fit a texture of side %d: raise ‹maxSize›", elements, side)
	}
	rows := ceilDiv(elements, min(widest, HalfExactLimit))
	if rows > min(side, HalfExactLimit) {
		rows = ceilDiv(elements, widest)
	}
	pages := ceilDiv(frames, side/rows)
	return Layout{Width: ceilDiv(elements, rows), RowsPerFrame: rows, FramesPerPage: ceilDiv(frames, pages)}, nil
}

// Pages returns how many files each texture needs for the given frames.
func (l Layout) Pages(frames int) int { return ceilDiv(frames, l.FramesPerPage) }

// Cell returns an element's column, and its row within a frame.
func (l Layout) Cell(element int) (column, row int) { return element % l.Width, element / l.Width }

// Page returns the page that holds an overall frame, and the frame's top row.
func (l Layout) Page(frame int) (page, y int) {
	return frame / l.FramesPerPage, frame % l.FramesPerPage * l.RowsPerFrame
}

// ImageSize returns the size of each page of a texture, in texels.
func (l Layout) ImageSize(texels int, pow2 bool) (width, height int) {
	width, height = l.Width*texels, l.RowsPerFrame*l.FramesPerPage
	if pow2 {
		return 1 << bits.Len(uint(width-1)), 1 << bits.Len(uint(height-1))
	}
	return width, height
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
