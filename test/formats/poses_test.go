// Package formats tests the readers of FBX and Draco against other programs' poses.
package formats

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/testenv"
	"github.com/vatbake/vatbake/verify"
)

// agreement is the share of a pose's diagonal within which a reader must put every vertex.
const agreement = 1e-3

// shared returns a path in the folder that holds the corpus.
func shared(t *testing.T, parts ...string) string {
	return filepath.Join(append([]string{testenv.Corpus(t), ".."}, parts...)...)
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readJSON[T any](t *testing.T, path string) (value T) {
	t.Helper()
	if err := json.Unmarshal(read(t, path), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func load(t testing.TB, path string, animations ...string) *scene.Scene {
	t.Helper()
	s, err := scene.Load(t.Context(), path, scene.Options{Animations: animations})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// cloud is the vertices of a pose, in any order.
type cloud []mgl64.Vec3

func poseOf(s *scene.Scene, clip int, time float64) (points cloud) {
	pose := verify.NewReference(s).At(clip, time)
	for i, part := range s.Parts {
		for vertex := range part.Vertices {
			points = append(points, pose.Position(i, vertex).Array())
		}
	}
	return points
}

func (c cloud) diagonal() float64 {
	low, high := c[0], c[0]
	for _, point := range c {
		for axis, value := range point {
			low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
		}
	}
	return high.Sub(low).Len()
}

// farthestFrom returns how far a point of c may be from the nearest of others.
func (c cloud) farthestFrom(others cloud) (worst float64) {
	slant := mgl64.Vec3{3, 5, 7}.Normalize() // no model is flat across it
	along := func(point mgl64.Vec3, at float64) int { return int(math.Copysign(1, point.Dot(slant)-at)) }
	others = slices.SortedFunc(slices.Values(others), func(a, b mgl64.Vec3) int { return along(a, b.Dot(slant)) })
	for _, point := range c {
		nearest := math.Inf(1)
		start, _ := slices.BinarySearchFunc(others, point.Dot(slant), along)
		for _, step := range []int{-1, 1} {
			for i := start + min(step, 0); i >= 0 && i < len(others) && math.Abs(others[i].Sub(point).Dot(slant)) < nearest; i += step {
				nearest = min(nearest, others[i].Sub(point).Len())
			}
		}
		worst = max(worst, nearest)
	}
	return worst
}

// wantSame compares both ways, and returns the distance as a share of the diagonal.
func wantSame(t *testing.T, subject string, got, want cloud, tolerance float64) float64 {
	t.Helper()
	return wantWithin(t, subject, max(got.farthestFrom(want), want.farthestFrom(got))/want.diagonal(), tolerance)
}

func wantWithin(t *testing.T, subject string, share, tolerance float64) float64 {
	t.Helper()
	if !(share <= tolerance) {
		t.Errorf("%s: off by %.3g of the diagonal, where %.3g is allowed", subject, share, tolerance)
	}
	return share
}
