package specimen

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Cache describes numbered OBJ files of one strip of triangles, whose points jump about.
type Cache struct{ Points, Frames int }

// Save writes the frames into a folder, and returns their pattern.
func (c Cache) Save(random *rand.Rand, dir string) (pattern string, err error) {
	for frame := range c.Frames {
		var text []byte
		for point := range c.Points {
			text = fmt.Appendf(text, "v %g %g %g\n", float32(point/2)/8, float32(point%2)+random.Float32()/4, random.Float32()/4)
		}
		for point := 3; point <= c.Points; point++ {
			text = fmt.Appendf(text, "f %d %d %d\n", point-2+point%2, point-1-point%2, point)
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("frame_%d.obj", frame)), text, 0o600))
	}
	return filepath.Join(dir, "frame_#.obj"), err
}
