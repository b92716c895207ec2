package obj

import (
	"cmp"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/bake/scene/internal/words"
)

// none stands for the UV or normal of a corner that has none.
const none = math.MaxUint32

// file is one OBJ file, with indices from 0 into its whole lists.
type file struct {
	*words.Scanner
	positions, uvs, normals []float32
	colors                  []float32 // 3 for each point, up to the last that has any
	sides, corners          []uint32
	// These go up to the last corner that has one.
	cornerUVs, cornerNormals []uint32
	objects, materials       []mark
	reach                    [3]struct{ index, line int } // the highest point, UV and normal in use
}

// mark is an o or usemtl line, with how much came before it.
type mark struct {
	name                   string
	points, faces, corners int
}

func (f *file) mark(name string) mark {
	return mark{name, len(f.positions) / 3, len(f.sides), len(f.corners)}
}

func parse(s *words.Scanner) (*file, error) {
	f := &file{Scanner: s, objects: []mark{{}}}
	unknown := ""
	for f.NextLine() {
		switch keyword := f.Word(); string(keyword) {
		case "v":
			f.point()
		case "vn":
			f.normals = append(roomFor(f.normals, 3), f.float(), f.float(), f.float())
		case "vt":
			u, v := f.float(), float32(0)
			if f.More() {
				v = f.float()
			}
			f.uvs = append(roomFor(f.uvs, 2), u, 1-v)
		case "f":
			f.face()
		case "o":
			f.objects = append(f.objects, f.mark(string(f.Rest())))
			f.Err = source.Limit(len(f.objects)-1, source.MaxObjects, "objects")
		case "usemtl":
			f.materials = append(f.materials, f.mark(string(f.Rest())))
		case "g", "s", "l", "p", "mtllib":
			f.Rest()
		default:
			if unknown = string(keyword); slices.ContainsFunc(keyword, isForeign) {
				f.Failf("%s is no statement of an OBJ file", source.Quote(unknown))
			}
		}
	}
	if f.Err == nil && unknown != "" && f.positions == nil {
		return nil, source.Malformed("it is not an OBJ file: it has %s, and no vertices", source.Quote(unknown))
	}
	return f, cmp.Or(f.Err, f.checkReach())
}

// isForeign is true of a byte that no keyword has, not even those of curves.
func isForeign(c byte) bool { return (c < 'a' || c > 'z') && c != '_' && c != '2' }

// roomFor doubles a full list, where append would copy it five times over.
func roomFor[T any](list []T, more int) []T {
	if cap(list)-len(list) < more {
		return slices.Grow(list, len(list)+more)
	}
	return list
}

func (f *file) float() float32 { return float32(f.Number()) }

func (f *file) point() {
	f.positions = append(roomFor(f.positions, 3), f.float(), f.float(), f.float())
	var extra [4]float32 // a weight, a colour, or a colour and an opacity
	count := 0
	for ; count < len(extra) && f.More(); count++ {
		extra[count] = f.float()
	}
	if count >= 3 {
		f.colors = append(padded(f.colors, len(f.positions)-3, 1), extra[:3]...)
	}
	if points := len(f.positions) / 3; points > source.MaxPoints {
		f.Err = source.Limit(points, source.MaxPoints, "points")
	}
}

func padded[T any](list []T, length int, with T) []T {
	for len(list) < length {
		list = append(list, with)
	}
	return roomFor(list, 3)
}

func (f *file) face() {
	start := len(f.corners)
	for f.Err == nil && f.More() {
		corner := len(f.corners)
		f.corners = append(roomFor(f.corners, 1), f.index(0, len(f.positions)/3))
		if f.slash() {
			f.cornerUVs = append(padded(f.cornerUVs, corner, none), f.index(1, len(f.uvs)/2))
		}
		if f.slash() {
			f.cornerNormals = append(padded(f.cornerNormals, corner, none), f.index(2, len(f.normals)/3))
		}
		if corner == source.MaxCorners {
			f.Err = source.Limit(corner+1, source.MaxCorners, "corners")
		}
	}
	if len(f.corners)-start < 3 {
		f.Failf("a face has fewer than 3 corners")
	}
	f.sides = append(roomFor(f.sides, 1), uint32(len(f.corners)-start))
}

// slash steps over a slash, and reports whether an index follows it.
func (f *file) slash() bool {
	if f.At == len(f.Text) || f.Text[f.At] != '/' {
		return false
	}
	f.At++
	return f.At < len(f.Text) && f.Text[f.At] > ' ' && f.Text[f.At] != '/'
}

var listNames = [3]string{"vertex", "UV", "normal"}

// index reads a reference into one of listNames, of which so many have been declared.
func (f *file) index(list, declared int) uint32 {
	text, at := f.Text, f.At
	backward := text[at] == '-'
	if backward || text[at] == '+' {
		at++
	}
	index := 0
	for ; at < len(text) && text[at]-'0' <= 9 && index <= source.MaxCorners; at++ {
		index = 10*index + int(text[at]-'0')
	}
	if backward && index > 0 {
		index = declared + 1 - index
	}
	if index <= 0 || index > source.MaxCorners || at < len(text) && text[at] > ' ' && text[at] != '/' && text[at] != '\\' && text[at] != '#' {
		f.Failf("%s is not the number of a %s", source.Quote(string(f.Word())), listNames[list])
		return 0
	}
	if f.At = at; index > f.reach[list].index {
		f.reach[list].index, f.reach[list].line = index, f.Line
	}
	return uint32(index - 1)
}

// checkReach waits for the end, since a face may come before its vertices.
func (f *file) checkReach() error {
	for list, declared := range [3]int{len(f.positions) / 3, len(f.uvs) / 2, len(f.normals) / 3} {
		// Some exporters number UVs and normals that they were told to leave out.
		if reach := f.reach[list]; reach.index > declared && (list == 0 || declared > 0) {
			return source.Malformed("line %d: a face uses %s %d, and there are %d", reach.line, listNames[list], reach.index, declared)
		}
	}
	return nil
}
