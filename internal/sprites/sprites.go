// Package sprites holds the images that a look can name without a file. Stored
// bakes are checked against them, so they never change.
package sprites

import "embed"

//go:generate go run ./generate

//go:embed *.png
var files embed.FS

// LongestSide is the most pixels that a user's sprite may have on a side.
const LongestSide = 4096

// Names lists the built-in sprites.
var Names = []string{"disc", "puff", "star"}

// PNG returns a built-in sprite's file, or nil.
func PNG(name string) []byte {
	data, _ := files.ReadFile(name + ".png")
	return data
}
