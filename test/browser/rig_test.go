package browser_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
)

// The clips of the puppet.
const curl, twist = 0, 1

// puppet has four influences, which is all that three.js reads.
func puppet(t *testing.T) string {
	return gltftest.Write(t, newFolder(t), "puppet.glb", gltftest.Puppet(8, 4).GLB())
}

// fadeAt is a shot at a share of a fade, when its two clips have reached these times.
func fadeAt(share float64, from int, fromTime float64, to int, toTime float64) shot {
	const seconds = 0.25
	wait := share * seconds
	return after(wait, play{Clip: from, Time: fromTime - wait}, play{Clip: to, Time: toTime - wait, Fade: seconds})
}

func TestRigMatchesTheEnginesPlayback(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := puppet(t)
		bake := e.bake(t, model, "--mode", "rig", "--max-error", "0.5mm", "--max-size", "32")
		if bake.Pages(vat.RoleRig) < 2 {
			t.Fatalf("the bake has one page: %+v", bake.Layout)
		}
		jump := float64(gltftest.PuppetJump)
		names := []string{"before a jump", "after a jump", "another clip", "a fifth of a fade", "half of a fade"}
		shots := []shot{at(curl, jump-1e-3), at(curl, jump+1e-3), at(twist, 0.71), fadeAt(0.2, curl, 0.6, twist, 0.4), fadeAt(0.5, curl, 0.6, twist, 0.4)}
		// The floor fills the picture, so only the puppet and its shadow count as the subject.
		stage := take{View: view{Center: [3]float64{0, 1, 0}, Radius: 2, From: [3]float64{0.3, 0.8, 1}, Floor: -0.5}, Shadow: "sun"}
		got, want := e.drawBake(t, stage, bake, shots...), e.drawSource(t, stage, model, shots...)
		for i, name := range names {
			expectMatch(t, name, got[i], want[i])
			expectDifference(t, name+" and the next", got[i], want[(i+1)%len(want)])
		}
	})
}

func TestRaysMeetARigAsTheyMeetBones(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := creature(t)
		var distances [2]float64
		for i, mode := range []string{"bone", "rig"} {
			bake := e.bake(t, model, "--mode", mode, "--clip", "Walk")
			refuseComplaints(t, e.call(t, "pick", object{"url": bake.url("js"), "from": []float64{0.01, 0.5, 10}}, &distances[i]))
		}
		if distances[0] <= 0 || math.Abs(distances[0]-distances[1]) > 1e-5 {
			t.Errorf("a ray meets the bone bake after %g, and the rig bake after %g", distances[0], distances[1])
		}
	})
}

// fromTheMixer returns how far the worst vertex of each shot is from where three.js's
// AnimationMixer has it. The bake must hold all of the source's clips.
func fromTheMixer(t *testing.T, bake baked, model string, shots ...shot) (distances []float64) {
	t.Helper()
	request := object{"url": bake.url("js"), "source": urlOf(model), "shots": shots, "parts": bake.Parts}
	refuseComplaints(t, engine("three").call(t, "measureVertices", request, &distances))
	return distances
}

// halfWay returns the worst distance half way through fades, from nine pairs of moments.
func halfWay(t *testing.T, bake baked, model, from, to string) float64 {
	t.Helper()
	find := func(name string) int {
		return slices.IndexFunc(bake.Clips, func(c vat.Clip) bool { return c.Name == name })
	}
	a, b := find(from), find(to)
	var shots []shot
	for i := range 9 {
		phases := [...]float64{0.2, 0.5, 0.9}
		shots = append(shots, fadeAt(0.5, a, phases[i/3]*bake.Clips[a].Duration, b, phases[i%3]*bake.Clips[b].Duration))
	}
	distances := fromTheMixer(t, bake, model, shots...)
	t.Logf("%s bake, %s to %s: %.2f mm at worst, of %.4f m", bake.Kind, from, to, 1000*slices.Max(distances), distances)
	return slices.Max(distances)
}

const fadeTolerance = 0.010

func TestRigFadesAsTheMixerDoes(t *testing.T) {
	model, three := puppet(t), engine("three")
	if worst := halfWay(t, three.bake(t, model, "--mode", "rig", "--max-error", "2mm"), model, "curl", "twist"); worst > fadeTolerance {
		t.Errorf("a vertex is %g from the mixer's", worst)
	}
	if worst := halfWay(t, three.bake(t, model), model, "curl", "twist"); worst < 10*fadeTolerance {
		t.Errorf("a blend in world space is only %g off, so these clips test little", worst)
	}
}

func TestCorpusKnightFadesAsTheMixerDoes(t *testing.T) {
	model := served(t, filepath.Join(testenv.Corpus(t), "models", "KayKitKnight.glb"))
	bake := engine("three").bake(t, model, "--mode", "rig", "--max-error", "2mm")
	for _, pair := range [][2]string{{"Idle", "Running_A"}, {"Running_A", "Death_A"}, {"Idle", "Cheer"}} {
		if worst := halfWay(t, bake, model, pair[0], pair[1]); worst > fadeTolerance {
			t.Errorf("%s to %s: a vertex is %g from the mixer's", pair[0], pair[1], worst)
		}
	}
}

func TestRigJumpsWithNoBlend(t *testing.T) {
	model, jump := puppet(t), float64(gltftest.PuppetJump)
	bake := engine("three").bake(t, model, "--mode", "rig", "--max-error", "2mm")
	// A rig jumps one and a half slacks, or 15 microseconds, before its STEP key.
	before := jump - 1.6*scene.StepSlack(jump)
	for i, distance := range fromTheMixer(t, bake, model, at(curl, before), at(curl, jump)) {
		if distance > 0.002 {
			t.Errorf("%s the jump, a vertex is %g from the mixer's", [...]string{"before", "at"}[i], distance)
		}
	}
}
