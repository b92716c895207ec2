package verify

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/texfile"
)

// The steps must hold for every direction, yet be near what really happens:
// a loose one would hide faults.
func TestDirectionStepsAreTightBounds(t *testing.T) {
	signed := func(v float64) uint32 { return uint32(math.Round((v + 1) * 127.5)) }
	front := func(v Vec) uint32 { return signed(math.Copysign(1, v.Z)) }
	for encoding, pack := range map[vat.Encoding]func(Vec) texfile.Texel{
		vat.XYZ8: func(v Vec) texfile.Texel { return texfile.Texel{signed(v.X), signed(v.Y), signed(v.Z)} },
		vat.XY8:  func(v Vec) texfile.Texel { return texfile.Texel{signed(v.X), signed(v.Y), front(v)} },
		vat.Oct8: func(v Vec) texfile.Texel {
			if v = v.times(1 / v.taxicab()); v.Z < 0 {
				v.X, v.Y = math.Copysign(1-math.Abs(v.Y), v.X), math.Copysign(1-math.Abs(v.X), v.Y)
			}
			return texfile.Texel{signed(v.X), signed(v.Y)}
		},
	} {
		rows := texfile.NewRows(texfile.RowOrder{Channels: 4, Width: 1}, 1)
		frame := vat.NewFrame(&vat.Manifest{Textures: vat.Textures{Normal: &vat.Texture{Encoding: encoding}}}, []texfile.Rows{rows})
		random, used := rand.New(rand.NewPCG(1, 2)), 0.0
		for range 300_000 {
			want := Vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
			want = want.times(1 / want.length())
			rows.Set(0, 0, pack(want))
			got := vecOf(frame.Normal(0, 0))
			used = max(used, got.times(1/got.length()).minus(want).length()/directionStep(encoding, want.Z, 0))
		}
		if used > 1 || used < 0.9 {
			t.Errorf("%s uses %.3f of its allowance", encoding, used)
		}
	}
}

func TestNaNNeverPasses(t *testing.T) {
	var all tally
	for vertex, err := range []float64{1, math.NaN(), 50, 2} {
		if all.add(err, math.Inf(1)) {
			all.consider(observation{err: err, allowed: math.Inf(1), vertex: vertex})
		}
	}
	if all.failures != 1 || all.worst.vertex != 1 {
		t.Errorf("got %+v", all)
	}
}

func TestSampleTouchesEveryParticleAndFrame(t *testing.T) {
	for _, size := range [][2]int{{1000, 2000}, {1000, 2001}, {131072, 1024}, {5_000_000, 3}, {6, 3_000_000}, {1, 2_000_001}} {
		count, frames := size[0], size[1]
		s, lastFrame := newSample(Auto, count, frames), make([]int, count)
		for frame := range frames {
			for i, particle := 0, s.first(frame); i < s.perFrame; i, particle = i+1, s.next(particle) {
				if lastFrame[particle] == frame+1 {
					t.Fatalf("%v: particle %d comes twice in frame %d", size, particle, frame)
				}
				lastFrame[particle] = frame + 1
			}
		}
		if checked := s.perFrame * frames; slices.Contains(lastFrame, 0) || checked < AutoLimit || checked > max(AutoLimit, count)+frames {
			t.Errorf("%v: %d checked", size, checked)
		}
	}
}

func TestProbesCoverKeysAndExcuseOnlyShortJumps(t *testing.T) {
	motion := NewMotion(&scene.Clip{Channels: []scene.Channel{
		{Interpolation: scene.Linear, Times: []float32{0, 0.125, 1}, Width: 1, Values: []float32{0, 1, 2}},
		{Interpolation: scene.Step, Times: []float32{0, 0.25, 0.75}, Width: 1, Values: []float32{3, 3, 4}},
	}})
	coarse, fine := &vat.Clip{Frames: 3, Duration: 1}, &vat.Clip{Frames: 33, Duration: 1}
	// The linear key at 0.125 s is a corner. A STEP key that changes nothing is none.
	got, _ := motion.Between(coarse, 0)
	for _, want := range []Probe{{0, 0.125, 0.0625}, {0, 0.25, 0.125}, {0, 0.625, 0.3125}} {
		if !slices.ContainsFunc(got, func(p Probe) bool { return math.Abs(p.Mix-want.Mix)+math.Abs(p.Time-want.Time) < 1e-12 }) {
			t.Errorf("got %v, without %v", got, want)
		}
	}
	if got, _ := motion.Between(fine, 9); !slices.Equal(got, []Probe{{9, 0.5, 9.5 / 32}}) {
		t.Errorf("a short arc has the probes %v", got)
	}
	if _, excused := motion.Between(coarse, 1); excused {
		t.Error("a jump smeared over half a second is excused")
	}
	for frame := range 32 {
		// The jump lands on frame 24, and the key at 0.25 s changes nothing.
		if _, excused := motion.Between(fine, frame); excused != (frame == 23) {
			t.Errorf("after frame %d, excused is %v", frame, excused)
		}
	}
}

func TestIdleNodesCostAPoseNothing(t *testing.T) {
	f := gltftest.Rig()
	for range 5000 {
		f.Node(gltftest.Object{})
	}
	f.Clip("idle", gltftest.Move(4000, 1, 0, 0))
	source, err := scene.Load(t.Context(), f.Save(t), scene.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if reference := NewReference(source); len(reference.At(1, 0.5).nodes) != 3 || len(reference.clips[1].Channels) > 0 {
		t.Errorf("a pose has %d nodes", len(reference.At(1, 0.5).nodes))
	}
}
