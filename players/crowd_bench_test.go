package players_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/testenv"
)

// The first has the mesh in its rest pose, which the static draw shows.
var crowdBakes = []struct{ mode, flags string }{{"vertex", ""}, {"bone", ""}, {"rig", "--max-error 2mm"}}

func crowdModel(t testing.TB) (arguments []string) {
	if model := os.Getenv("VATBAKE_BENCH_MODEL"); model != "" {
		return []string{model}
	}
	// The creature's other clip has morphs, which a bone bake cannot store.
	return []string{testenv.Path(t, "testdata", "creature.glb"), "--clip", "Walk", "--clip", "Jump"}
}

// square is the ground that a crowd stands on, with room for each instance's first clip.
type square struct {
	count, columns int
	spacing        float64
}

func newSquare(bake *vat.Bake, count int) square {
	return square{count, int(math.Ceil(math.Sqrt(float64(count)))), bake.Clips[0].Bounds.Diagonal() / 2}
}

// view looks down at 30 degrees and has every instance in sight, so that none is clipped away.
func (s square) view() [16]float64 {
	const sin, cos, aspect = 0.5, 0.866, 16.0 / 9
	scale := 2 / (s.spacing * float64(s.columns+5))
	return [16]float64{0: scale, 5: aspect * cos * scale, 6: -sin * scale / 3, 9: -aspect * sin * scale, 10: -cos * scale / 3, 14: 0.5, 15: 1}
}

// members gives each instance a heading, a clip, a time and a speed of its own.
func (s square) members(clips []vat.Clip, fading bool) []member {
	random, members := rand.New(rand.NewPCG(1, 2)), make([]member, s.count)
	track := func() [4]float32 {
		clip := random.IntN(len(clips))
		return [4]float32{float32(clip), float32(random.Float64() * clips[clip].Duration), 0.8 + 0.4*random.Float32(), loop}
	}
	along := func(cell int) float32 { return float32(s.spacing * (float64(cell) - float64(s.columns-1)/2)) }
	for i := range members {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		members[i] = member{
			[16]float32{0: float32(cos), 2: float32(-sin), 5: 1, 8: float32(sin), 10: float32(cos), 12: along(i % s.columns), 14: along(i / s.columns), 15: 1},
			instance{Track: track(), Previous: track()},
		}
		if passed := 0.05 + 0.9*random.Float32(); fading {
			members[i].Fade = [4]float32{clock - passed, 1}
		}
	}
	return members
}

// BenchmarkCrowd draws a crowd with the WebGPU player's shader, in turns with the
// same instances unanimated. docs/performance.md has the method and the figures.
func BenchmarkCrowd(b *testing.B) {
	const width, height = 1920, 1080
	count, err := strconv.Atoi(cmp.Or(os.Getenv("VATBAKE_BENCH_INSTANCES"), "10000"))
	if err != nil || count < 1 {
		b.Fatal("VATBAKE_BENCH_INSTANCES must be a whole number from 1 up")
	}
	var ground square
	stages := map[string]*stage{}
	for i, kind := range crowdBakes {
		bake := makeBake(b, append(strings.Fields("bake --engine webgpu --verify off --mode "+kind.mode+" "+kind.flags), crowdModel(b)...)...)
		if i == 0 {
			ground = newSquare(bake, count)
		}
		stages[kind.mode] = newStage(b, bake, width, height, ground.view())
	}
	rest := stages[crowdBakes[0].mode]
	still, timer := rest.crowd(b, static, ground.members(rest.bake.Clips, false)), rest.arena.Timer()
	check(b, timer.Calibrate(b.Context()))
	stillPixels := countSet(rest.covered(b, still))
	// Such lines are the configuration of Go's benchmark format.
	fmt.Printf("adapter: %s\ntimestamps: %t\ninstances: %d\n", rest.device.Adapter, timer.Period() > 0, count)
	for _, kind := range crowdBakes {
		s := stages[kind.mode]
		for _, how := range methods(s.bake) {
			for _, state := range []string{"steady", "fading"} {
				b.Run(kind.mode+"/"+string(how)+"/"+state, func(b *testing.B) {
					frame := s.crowd(b, how, ground.members(s.bake.Clips, state == "fading"))
					pixels := countSet(s.covered(b, frame)) // drivers finish compiling on first use
					timeInTurns(b, timer, frame, still)
					b.ReportMetric(float64(pixels)/float64(stillPixels), "x-pixels")
				})
			}
		}
	}
}

func timeInTurns(b *testing.B, timer *gpu.Timer, frame, still func(*gpu.Commands)) {
	var seconds [2][]float64
	for b.Loop() {
		for i, commands := range []func(*gpu.Commands){frame, still} {
			taken, err := timer.Time(b.Context(), commands)
			check(b, err)
			seconds[i] = append(seconds[i], taken)
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e3*median(seconds[0]), "ms")
	b.ReportMetric(1e3*median(seconds[1]), "static-ms")
	b.ReportMetric(median(seconds[0])/median(seconds[1]), "x-static")
}

func countSet(pixels []bool) int {
	return len(slices.DeleteFunc(slices.Clone(pixels), func(set bool) bool { return !set }))
}
