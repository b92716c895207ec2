package preview

import (
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

// screen is a background that no test model has.
var screen = Color{0, 1, 0}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// baked bakes a model on the CPU, and returns the folder.
func baked(t testing.TB, model string, options vat.Options) string {
	t.Helper()
	dir := t.TempDir()
	plan := must(bake.Prepare(t.Context(), bake.Job{Model: model, Dir: dir, Options: options, Verify: verify.Off}))(t)
	must(plan.Bake(t.Context(), nil, bake.Workgroups{}))(t)
	return dir
}

func creature(t testing.TB, options vat.Options) string {
	t.Helper()
	options.Compress = "none"
	return baked(t, testenv.Path(t, "testdata", "creature.glb"), options)
}

// cutout gives options a small picture with nothing but the model on screen.
func cutout(o Options) Options {
	if o.Width == 0 {
		o.Width, o.Height = 120, 96
	}
	o.Background, o.NoGround = &screen, true
	return o
}

func prepared(t testing.TB, dir string, o Options) *Preview {
	t.Helper()
	if !filepath.IsAbs(o.Output) {
		o.Output = filepath.Join(t.TempDir(), "preview"+map[bool]string{false: ".png", true: ".gif"}[o.animated()])
	}
	return must(Prepare(t.Context(), dir, o))(t)
}

func rendererOn(t testing.TB, device *gpu.Device, p *Preview) *renderer {
	t.Helper()
	s := newStudio(device, p.options.Width, p.options.Height)
	t.Cleanup(s.arena.Release)
	return must(newRenderer(t.Context(), p, s))(t)
}

func (r *renderer) picture(t testing.TB, frame int) *image.RGBA {
	t.Helper()
	return must(r.frame(t.Context(), frame))(t)
}

// drawn returns the first frame of a preview.
func drawn(t testing.TB, dir string, o Options) (*Preview, *image.RGBA) {
	t.Helper()
	p := prepared(t, dir, o)
	return p, rendererOn(t, gputest.Device(t), p).picture(t, 0)
}

// project finds a point of the bake's space in a cell, by a pinhole camera and
// without the matrix that the shaders get.
func (c *cell) project(o *Options, m member, point vector) (x, y float64) {
	seen := c.stage.place(point).turned(m.turn).plus(m.place).minus(c.camera.eye)
	scale := c.camera.focal / -seen.dot(c.camera.back)
	return float64(o.Width)/2 + scale*seen.dot(c.camera.right), float64(o.Height)/2 - scale*seen.dot(c.camera.up)
}

// colorAt returns the pixel that shows a point of the bake's space.
func (p *Preview) colorAt(picture *image.RGBA, point vector) color.RGBA {
	x, y := p.board.cells[0].project(&p.options, member{}, point)
	return picture.RGBAAt(int(x), int(y))
}

func lightOf(c color.RGBA) vector { return vector(SRGB(c.R, c.G, c.B)) }

// isModel tells a pixel that is mostly model from one that is mostly screen.
func isModel(c color.RGBA) bool { return squaredDistance(lightOf(c), vector(screen)) > 0.25 }

func levelsApart(a, b color.RGBA) float64 {
	apart := func(a, b uint8) float64 { return math.Abs(float64(a) - float64(b)) }
	return max(apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B))
}

// differing counts the pixels that are more than some levels apart.
func differing(a, b *image.RGBA, levels float64) (count int) {
	for y := range a.Rect.Dy() {
		for x := range a.Rect.Dx() {
			if levelsApart(a.RGBAAt(x, y), b.RGBAAt(x, y)) > levels {
				count++
			}
		}
	}
	return count
}

// oracle draws silhouettes on the CPU, from the source and the float64 reference.
type oracle struct {
	*Preview
	reference *verify.Reference
	clips     []int
}

func newOracle(t testing.TB, p *Preview) oracle {
	t.Helper()
	source, clips, err := verify.LoadSource(t.Context(), p.bake, verify.StoredOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return oracle{p, verify.NewReference(source), clips}
}

// grain is how many points the oracle tests along each side of a pixel.
const grain = 3

// cover marks the points inside a member's triangles at a time of its clip.
func (o oracle) cover(inside *image.Alpha, c *cell, m member, seconds float64) {
	pose := o.reference.At(o.clips[m.clip], o.bake.Clips[m.clip].Start+seconds)
	points := make([][][2]float64, len(o.mesh.Primitives))
	for i, primitive := range o.mesh.Primitives {
		points[i] = make([][2]float64, primitive.Vertices)
	}
	for i, part := range o.bake.Parts {
		for vertex := range part.Vertices {
			x, y := c.project(&o.options, m, pose.Position(i, vertex).Array())
			points[part.MeshPrimitive][part.FirstVertex+vertex] = [2]float64{x*grain - 0.5, y*grain - 0.5}
		}
	}
	for i, primitive := range o.mesh.Primitives {
		for corner := range slices.Chunk(primitive.Indices, 3) {
			if primitive.Mode == scene.Triangles {
				fillTriangle(inside, points[i][corner[0]], points[i][corner[1]], points[i][corner[2]], primitive.Material.DoubleSided)
			}
		}
	}
}

func fillTriangle(inside *image.Alpha, a, b, c [2]float64, doubleSided bool) {
	for y := int(min(a[1], b[1], c[1])); y <= int(max(a[1], b[1], c[1])); y++ {
		for x := int(min(a[0], b[0], c[0])); x <= int(max(a[0], b[0], c[0])); x++ {
			side := func(p, q [2]float64) float64 { return (q[0]-p[0])*(float64(y)-p[1]) - (q[1]-p[1])*(float64(x)-p[0]) }
			u, v, w := side(a, b), side(b, c), side(c, a)
			if u+v+w != 0 && (max(u, v, w) <= 0 || doubleSided && min(u, v, w) >= 0) {
				inside.SetAlpha(x, y, color.Alpha{1})
			}
		}
	}
}

// judge compares a cell of a picture with its members at the given times. Of the
// pixels wholly inside or outside them, it returns how many the picture gets
// wrong, and how many are inside.
func (o oracle) judge(picture *image.RGBA, index int, seconds func(member) float64) (wrong, area int) {
	width, height, c := o.options.Width, o.options.Height, &o.board.cells[index]
	inside := image.NewAlpha(image.Rect(0, 0, width*grain, height*grain))
	for _, m := range c.members {
		o.cover(inside, c, m, seconds(m))
	}
	left, top := index%o.board.columns*width, index/o.board.columns*height
	for y := range height {
		for x := range width {
			var covered int
			for n := range grain * grain {
				covered += int(inside.AlphaAt(x*grain+n%grain, y*grain+n/grain).A)
			}
			whole, underLabel := covered == grain*grain, c.label != "" && y > height-2*letterSize
			if whole {
				area++
			}
			if (whole || covered == 0) && !underLabel && whole != isModel(picture.RGBAAt(left+x, top+y)) {
				wrong++
			}
		}
	}
	return wrong, area
}

func at(seconds float64) func(member) float64 { return func(member) float64 { return seconds } }

func (o oracle) mustMatch(t testing.TB, picture *image.RGBA, cell int, seconds func(member) float64) {
	t.Helper()
	const leastArea = 100 // an empty picture must not pass
	if wrong, area := o.judge(picture, cell, seconds); wrong > 0 || area < leastArea {
		t.Errorf("cell %d: %d pixels differ from the reference's silhouette of %d", cell, wrong, area)
	}
}

func (o oracle) mustDiffer(t testing.TB, picture *image.RGBA, seconds func(member) float64) {
	t.Helper()
	if wrong, area := o.judge(picture, 0, seconds); wrong < area/25 {
		t.Errorf("only %d pixels differ from a wrong silhouette of %d", wrong, area)
	}
}
