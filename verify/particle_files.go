package verify

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

var (
	cardCorners = [...][2]float32{{0, 1}, {1, 1}, {1, 0}, {0, 0}}
	cardIndices = [...]int{0, 1, 2, 0, 2, 3}
)

// checkCards checks that the mesh has the same square for each particle, in order.
func checkCards(bake *vat.Manifest, path string) error {
	if bake.Mesh == "" {
		return nil
	}
	mesh, err := scene.ReadMesh(path)
	if err != nil {
		return err
	}
	cards := &mesh.Primitives[0]
	if len(mesh.Primitives) != 1 || cards.Mode != scene.Triangles || cards.Widths[bake.Lookup] != 2 || cards.Widths["TEXCOORD_0"] != 2 ||
		cards.Vertices != len(cardCorners)*bake.Elements || len(cards.Indices) != len(cardIndices)*bake.Elements {
		return fault.Check.Errorf("the mesh is not %d cards of two triangles with TEXCOORD_0 and %s", bake.Elements, bake.Lookup)
	}
	side := -2 * cards.Attributes["POSITION"][0]
	const cardsOnTheDiagonal, smallest = 300, 0.01
	want := max(bake.Clips[0].Bounds.Diagonal()/cardsOnTheDiagonal, smallest)
	switch material := cards.Material; {
	case !(math.Abs(float64(side)-want) <= 2*ulp*want):
		return fault.Check.Errorf("card 0 of the mesh has a side of %g, and the clip's bounding box gives %g", side, want)
	case len(cards.Attributes) != 3 || !material.DoubleSided || material.BaseColor != [4]float64{1, 1, 1, 1} || material.BaseColorImage != nil:
		return fault.Check.Errorf("the cards are not plain white on both sides")
	}
	for n := range bake.Elements {
		if err := checkCard(bake, cards, n, side); err != nil {
			return err
		}
	}
	return nil
}

func checkCard(bake *vat.Manifest, cards *scene.MeshPrimitive, n int, side float32) error {
	column, row := cellOf(bake.Layout, n)
	first := n * len(cardCorners)
	for i, uv := range cardCorners {
		for _, want := range []struct {
			attribute string
			values    []float32
		}{
			{bake.Lookup, []float32{float32(column), float32(row)}},
			{"TEXCOORD_0", uv[:]},
			{"POSITION", []float32{(uv[0] - 0.5) * side, (0.5 - uv[1]) * side, 0}},
		} {
			width := len(want.values)
			if got := cards.Attributes[want.attribute][(first+i)*width:][:width]; !slices.Equal(got, want.values) {
				return fault.Check.Errorf("card %d of the mesh has the %s %v at corner %d; expected %v", n, want.attribute, got, i, slices.Clone(want.values))
			}
		}
	}
	for i, corner := range cardIndices {
		if got := cards.Indices[n*len(cardIndices)+i]; int(got) != first+corner {
			return fault.Check.Errorf("card %d of the mesh has the index %d; expected %d", n, got, first+corner)
		}
	}
	return nil
}

// checkPointCloud holds the PLY against its frame, whose ages were just checked.
func (s *storedFlow) checkPointCloud(frame *vat.Frame) error {
	names := slices.Sorted(maps.Keys(s.bake.Checksums))
	at := slices.IndexFunc(names, func(name string) bool { return filepath.Ext(name) == ".ply" })
	if at < 0 {
		return fault.Check.Errorf("its options ask for a point cloud, and it lists no .ply file")
	}
	file, err := os.Open(filepath.Join(s.bake.Dir, names[at]))
	if err != nil {
		return err
	}
	defer file.Close()
	points := bufio.NewReader(file)
	if !hasCloudHeader(points, s.bake.Elements) {
		return fault.Check.Errorf("%s does not have the header of %d points with x, y, z and age", names[at], s.bake.Elements)
	}
	var record [16]byte
	value := func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(record[4*i:]))) }
	step := s.stepSeconds()
	for n, ages := range s.ages {
		if _, err := io.ReadFull(points, record[:]); err != nil {
			return fault.Check.Errorf("%s ends at point %d of %d: %w", names[at], n, s.bake.Elements, err)
		}
		position, age, stored := Vec{value(0), value(1), value(2)}, value(3), s.decode(frame, n)
		// The age is a whole number of steps, rounded once to float32.
		youngest, oldest := float64(ages.low)*step*(1-2*ulp), float64(ages.high)*step*(1+2*ulp)
		if fits := position.minus(stored.position).length() <= s.encoding && age >= youngest && age <= oldest; !fits {
			return fault.Check.Errorf("point %d of %s is at %.7g and %.4g s old, and frame %d has it at %.7g and %.4g to %.4g s old",
				n, names[at], position.Array(), age, *s.options.PLY, stored.position.Array(), youngest, oldest)
		}
	}
	if _, err := points.ReadByte(); err == nil {
		return fault.Check.Errorf("%s goes on after its last point", names[at])
	}
	return nil
}

// hasCloudHeader reads a PLY's header, whatever its comments say.
func hasCloudHeader(r *bufio.Reader, points int) bool {
	for _, want := range []string{
		"ply", "format binary_little_endian 1.0", fmt.Sprint("element vertex ", points),
		"property float x", "property float y", "property float z", "property float age", "end_header",
	} {
		line, err := r.ReadSlice('\n')
		for err == nil && strings.HasPrefix(string(line), "comment ") {
			line, err = r.ReadSlice('\n')
		}
		if err != nil || string(line) != want+"\n" {
			return false
		}
	}
	return true
}
