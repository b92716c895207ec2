package lanes

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/internal/texfile"
)

const testEntries, testTargets = 12, 3

func randomTriple(r *rand.Rand) [3]float32 {
	return [3]float32{float32(r.NormFloat64()), float32(r.NormFloat64()), float32(r.NormFloat64())}
}

// randomPose starts with a hidden, a flat, a tiny and a huge matrix. Half the others mirror.
func randomPose(r *rand.Rand) *Pose {
	at := &Pose{Palette: make([]Matrix, testEntries), Weights: []float32{r.Float32(), 0, -r.Float32()}}
	for i := range at.Palette {
		for k := range at.Palette[i] {
			scale := []float32{0, float32(k), 1e-20, 1e3, 1}[min(i, 4)]
			v := randomTriple(r)
			at.Palette[i][k] = [4]float32{scale * v[0], scale * v[1], scale * v[2], r.Float32()}
		}
	}
	return at
}

func randomVertices(r *rand.Rand, count, mostInfluences, targets int) []Vertex {
	vertices := make([]Vertex, count)
	for i := range vertices {
		v := Vertex{Position: randomTriple(r), Normal: randomTriple(r), Tangent: randomTriple(r), Rest: randomTriple(r), Spare: r.Float32()}
		influences := 1 + r.IntN(mostInfluences)
		for k := range influences {
			v.Influences = append(v.Influences, Influence{uint32(i/13+k) % testEntries, 1 / float32(influences)})
		}
		for weight := range r.IntN(targets + 1) {
			v.Morphs = append(v.Morphs, Morph{uint32(weight), randomTriple(r), randomTriple(r), randomTriple(r)})
		}
		vertices[i] = v
	}
	return vertices
}

// testBake has rows that are shorter than a batch, and a range that some values leave.
func testBake(position, normal vat.Encoding, container string) (*vat.Manifest, []texfile.Rows) {
	m := &vat.Manifest{Kind: vat.KindVertex, Layout: vat.Layout{Width: 101, RowsPerFrame: 3, FramesPerPage: 1}}
	m.Options = vat.Options{Position: position, Normal: normal}
	if normal == vat.Oct8 || normal == vat.XY8 {
		m.Options.Spare = "_AO"
	}
	texture := func(role vat.Role, encoding vat.Encoding) *vat.Texture {
		containers := schema.Must(role, encoding).Containers
		return &vat.Texture{Encoding: encoding, Spare: m.Options.Spare, Files: []string{"page." + containers[max(0, slices.Index(containers, container))]}}
	}
	m.Textures = vat.Textures{Position: texture(vat.RolePosition, position), Normal: texture(vat.RoleNormal, normal), Tangent: texture(vat.RoleTangent, normal)}
	fitted := pack.Fit(m, vat.Bounds{Min: [3]float64{-3, -4, -5}, Max: [3]float64{5, 4, 3}})
	m.Textures.Position.Bias, m.Textures.Position.Scale = &fitted.Bias, &fitted.Scale
	var frame []texfile.Rows
	for _, role := range m.Textures.FrameRoles() {
		frame = append(frame, texfile.NewRows(m.PageFormat(role).Order(), m.Layout.RowsPerFrame))
	}
	return m, frame
}

func expectSameOnBothPaths(t *testing.T, result func(r *rand.Rand) any) {
	t.Helper()
	if fastest() == &plain {
		t.Skip("this processor has only the plain loops")
	}
	defer func() { use = fastest() }()
	for seed := range uint64(20) {
		use = &plain
		want := result(rand.New(rand.NewPCG(seed, 1)))
		use = fastest()
		if got := result(rand.New(rand.NewPCG(seed, 1))); !reflect.DeepEqual(got, want) {
			t.Fatalf("with seed %d, the vector loops differ from the plain ones", seed)
		}
	}
}

func TestBothPathsPackTheSameBytes(t *testing.T) {
	for _, container := range []string{"default", "ktx2"} {
		for _, position := range vat.RolePosition.Encodings() {
			for _, normal := range vat.RoleNormal.Encodings() {
				t.Run(container+"/"+string(position)+"/"+string(normal), func(t *testing.T) {
					expectSameOnBothPaths(t, func(r *rand.Rand) any {
						m, frame := testBake(position, normal, container)
						batch := NewBatch(r.IntN(40), randomVertices(r, 1+r.IntN(Size), 6, testTargets))
						new(Worker).Pack(frame[:1+r.IntN(3)], NewEncoder(m, [3]float64{}), batch, randomPose(r))
						return frame
					})
				})
			}
		}
	}
}

func TestBothPathsMeasureTheSame(t *testing.T) {
	expectSameOnBothPaths(t, func(r *rand.Rand) any {
		var w Worker
		var poses [5]Vectors
		var boxes [2]Box
		var surface surface
		batch := NewBatch(0, randomVertices(r, 1+r.IntN(Size), 6, testTargets))
		for i := range poses {
			w.Positions(&poses[i], batch, randomPose(r))
		}
		w.Widen(&boxes[0], &boxes[1], batch, randomPose(r))
		use.skinSurface(&surface, &batch.source, &batch.source, batch.joints, randomPose(r).Palette, true)
		found := []any{poses, boxes, surface, w.Farthest(&poses[0], &poses[1], 0.3, &poses[2], nil), w.Farthest(&poses[0], &poses[1], 0.7, &poses[2], (*[2]Vectors)(poses[3:]))}
		packing := (&pack.Rounding{Bias: [3]float64{-1, -2, 0}, Scale: [3]float64{3, 4, 0}}).Record([3]float64{})
		for _, precision := range []schema.Precision{schema.Float, schema.Unorm16, schema.Half, schema.Unorm8} {
			w.Round(&poses[1], &poses[0], batch, precision, &packing)
			found = append(found, poses[1])
		}
		return found
	})
}

func TestHalvesRoundToNearestEven(t *testing.T) {
	const one = 0x3c00
	var values []float32
	for bits := range uint16(one) {
		low, high := float16.Frombits(bits).Float32(), float16.Frombits(bits+1).Float32()
		tie := (low + high) / 2
		values = append(values, low, -tie, math.Nextafter32(tie, 0), math.Nextafter32(tie, 1))
	}
	for _, path := range []*loops{&plain, fastest()} {
		for run := range slices.Chunk(values, Size) {
			var got words
			path.toHalves(&got, (*plane)(run))
			for i, v := range run {
				if want := uint32(float16.Fromfloat32(v).Bits()); got[i] != want {
					t.Fatalf("%g became %#x, want %#x", v, got[i], want)
				}
			}
		}
	}
}

func TestAssemblyIsUpToDate(t *testing.T) { testenv.ExpectGenerated(t, "avx2_amd64.s") }

func BenchmarkBatch(b *testing.B) {
	r, w := rand.New(rand.NewPCG(1, 1)), new(Worker)
	batch, at := NewBatch(0, randomVertices(r, Size, 3, 0)), randomPose(r)
	copy(at.Palette, at.Palette[4:]) // only ordinary matrices
	m, frame := testBake(vat.F16, vat.XYZ8, "default")
	encoder := NewEncoder(m, [3]float64{})
	defer func() { use = fastest() }()
	for name, path := range map[string]*loops{"plain": &plain, "fastest": fastest()} {
		use = path
		for work, run := range map[string]func(){
			"pack": func() { w.Pack(frame[:2], encoder, batch, at) }, "widen": func() { w.Widen(&Box{}, &Box{}, batch, at) },
		} {
			b.Run(work+"/"+name, func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/Size, "ns/vertex")
			})
		}
	}
}
