package players_test

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/players"
)

// bakeFluid has an empty frame, and two clips that share frames.
func bakeFluid(t *testing.T, flags ...string) *vat.Bake {
	return makeBake(t, append([]string{"bake", cachetest.Fluid(t, 12, 9), "--source-fps", "8", "--clip", "fluid", "--clip", "End=fluid@0.5..1s"}, flags...)...)
}

// bakeSheets has a frame whose vertices need more than 16 bits, after one that moves it further.
func bakeSheets(t *testing.T, flags ...string) *vat.Bake {
	pattern := cachetest.Sequence(t, "sheet_%d.obj", 0, 1, func(number int) []byte {
		return cachetest.Grid(270+number, 270, func(x, y float32) float32 { return x * y / 1000 }).OBJ()
	})
	return makeBake(t, append([]string{"bake", pattern, "--source-fps", "1"}, flags...)...)
}

func (e *expectation) readMeshes() {
	reader, err := e.OpenTopology()
	check(e.t, err)
	defer reader.Close()
	for frame := range reader.Frames {
		mesh, err := reader.Read(frame)
		check(e.t, err)
		e.meshes = append(e.meshes, mesh)
	}
}

// playCorner plays a vertex of a topology bake by the Go reader.
func (e *expectation) playCorner(vertex meshVertex, one instance) pose {
	track := one.Track
	if one.Fade[1] > 0 && one.faded() < 0.5 {
		track = one.Previous
	}
	clip, lookup := e.Clips[int(track[0])], vertex.UV[e.sets[0]]
	mesh := e.meshes[clip.FirstFrame+int(math.Round(min(max(e.seconds(track)/clip.Duration, 0), 1)*float64(clip.Frames-1)))]
	p := pose{position: *e.Textures.Position.Bias, normal: vector{0, 1, 0}}
	if corner := int(lookup[0] + 2048*lookup[1]); corner < len(mesh.Indices) {
		if p.position = mesh.Positions[mesh.Indices[corner]]; mesh.Normals != nil {
			p.normal = unit(mesh.Normals[mesh.Indices[corner]])
		}
		if mesh.UVs != nil { // as showingPaint has it
			uv, color := mesh.UVs[mesh.Indices[corner]], mesh.Colors[mesh.Indices[corner]]
			p.spare, p.age = 0.2*uv[0]+0.1*uv[1], 0.4*linear(color[0])+0.3*linear(color[1])+0.2*linear(color[2])+0.1*color[3]
		}
	}
	return p
}

func linear(level float64) float64 {
	if level < 0.04045 {
		return level / 12.92
	}
	return math.Pow((level+0.055)/1.055, 2.4)
}

// showingPaint has a decoder return a corner's UV as the spare channel, and its colour as the age.
const showingPaint = `vatLookup(number);
	result.spare = 0.2 * vatCornerUV.x + 0.1 * vatCornerUV.y;
	result.age = 0.4 * vatCornerColor.r + 0.3 * vatCornerColor.g + 0.2 * vatCornerColor.b + 0.1 * vatCornerColor.a;`

func TestDecodersMatchGoOnATopologysPaint(t *testing.T) {
	pattern := cachetest.Sequence(t, "fluid_%d.obj", 0, 3, func(number int) []byte { return cachetest.FluidFrame(12, 4, number).Painted().OBJ() })
	r := newHarness(t, makeBake(t, "bake", pattern, "--source-fps", "8", "--max-size", "32"))
	for _, h := range hosts {
		source := edited(t, h.source(t, r), "vatLookup(number);", showingPaint)
		if err := r.compare(r.run(t, r.compile(t, h.language, source), h.importer), h.importer); err != nil {
			t.Errorf("%s: %v", h.name, err)
		}
	}
	expectRuntimeAgrees(t, r.Bake)
}

func TestDecodersMatchGoOnTopologies(t *testing.T) {
	for flags, bake := range map[string]func(*testing.T, ...string) *vat.Bake{
		"--position split16 --normal oct8 --max-size 24": bakeFluid,
		"--position f32bytes --normal none --pow2":       bakeFluid,
		"--position unorm16":                             bakeSheets,
	} {
		t.Run(flags, func(t *testing.T) {
			b := bake(t, strings.Fields(flags)...)
			if b.Options.MaxSize == 24 && min(b.Pages(vat.RolePosition), b.Pages(vat.RoleIndex)) < 2 {
				t.Fatalf("a texture has one page: %+v, %+v", b.Layout, b.Topology)
			}
			expectDecodersAgree(t, b)
		})
	}
}

func TestPlantedTopologyFaultsFail(t *testing.T) {
	fluid, sheets := newHarness(t, bakeFluid(t)), newHarness(t, bakeSheets(t))
	for name, c := range map[string]struct {
		r            *harness
		right, wrong string
	}{
		"the earlier frame":         {fluid, "cursor.blend < 0.5", "true"},
		"no cut in a fade":          {fluid, "fade > 0.5", "false"},
		"corners that stay":         {fluid, "face < counts.z + 65536 * counts.w", "true"},
		"16 bits of a corner":       {sheets, "& 31", "& 0"},
		"16 bits of a first vertex": {sheets, "firsts.y +", ""},
		"16 bits of a first face":   {sheets, "65536 * firsts.w", "0"},
		"16 bits of a count":        {sheets, "65536 * counts.w", "0"},
	} {
		source := edited(t, wgslKernel(t, c.r), c.right, c.wrong)
		if c.r.compare(c.r.run(t, c.r.compile(t, players.WGSL, source), unchanged), unchanged) == nil {
			t.Errorf("%s goes unnoticed", name)
		}
	}
}

func TestRuntimeTakesOnlyNumbersForATopology(t *testing.T) {
	manifest, err := bakeFluid(t).Encode()
	check(t, err)
	for key, value := range map[string]string{"indexWidth": `"1; discard"`, "indexRowsPerPage": "0"} {
		changed := regexp.MustCompile(`"`+key+`": *\d+`).ReplaceAllLiteralString(string(manifest), `"`+key+`": `+value)
		if got := buildInJavaScript(t, changed); !strings.Contains(got.Error, key+" is") {
			t.Errorf("%s %s: got the error %q", key, value, got.Error)
		}
	}
}
