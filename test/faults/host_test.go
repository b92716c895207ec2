package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// A hostFault is a statement that runs just before the one that starts with at.
type hostFault struct {
	file, at, statement string
	commands            []string
	says                string
	unrecorded          bool // only the baker has the request to tell it by
	texelsOnly          bool // the manifest stays true, so a stored bake counts as unchanged
}

const rigBake = "bake --mode rig"

var (
	meshBakes  = []string{"bake", "bake --mode bone"}
	posedBakes = append(meshBakes, rigBake)
	allBakes   = []string{"bake", "bake --mode bone --position f16", "bake --position unorm16 --range uniform", "particles"}
)

func withFlags(flags string) []string { return []string{"bake " + flags, rigBake + " " + flags} }

var hostFaults = map[string]hostFault{
	"frame times halved": {
		file: "bake/vat/manifest.go", at: "return c.Start + c.Duration*", statement: "i /= 2", commands: meshBakes, says: "the position is off",
	},
	"a frame too many": {
		file: "bake/vat/manifest.go", at: "return max(2, int(", statement: "duration += 1 / fps", commands: meshBakes, says: "options.fps gives it 31",
	},
	"range widened by 2 km": {
		file: "bake/internal/pack/range.go", at: "if draft.Options.Range == Uniform", statement: "box.Min[0] -= 1000; box.Max[0] += 1000",
		commands: []string{"bake --position f16", allBakes[1], allBakes[2], allBakes[3]}, says: "the bias and scale",
	},
	"a budget's range widened": {
		file: "bake/internal/pack/range.go", at: "if draft.Options.Range == Uniform", statement: "box.Min[0] -= 1000; box.Max[0] += 1000",
		commands: []string{"bake --position unorm16 --max-bytes 1MB", "bake --mode bone --position f16 --max-bytes 4kB"}, says: "the bias and scale",
	},
	"bounds widened": {
		file: "bake/internal/run/run.go", at: "m.Clips = extent.Clips", statement: "extent.Clips[0].Bounds.Max[1] += 0.5", commands: allBakes, says: "the bounds of clip",
	},
	"loop hints inverted": {
		file: "bake/internal/run/run.go", at: "m.Clips = extent.Clips", statement: "for i := range extent.Clips { extent.Clips[i].Loop = !extent.Clips[i].Loop }",
		commands: allBakes, says: "loop",
	},
	"a topology's frames late": {
		file: "bake/internal/topology/survey.go", at: "return sort.Search(len(times)-1", statement: "time += 0.03", commands: []string{"bake FLUID"}, says: "and the source",
	},
	"a topology's triangles turned over": {
		file: "bake/internal/topology/index.go", at: "texel[k], texel[3] =", statement: "k = 2 - k", commands: []string{"bake FLUID"}, says: "triangle 0 has",
	},
	"winding reversed": {
		file: "bake/scene/writemesh.go", at: "for j := range own {", statement: "own[1], own[2] = own[2], own[1]", commands: meshBakes, says: "winding",
	},
	"mesh normals negated": {
		file: "bake/scene/pose.go", at: "normal.store(pose.Normals", statement: "normal = normal.times(-1)", commands: meshBakes, says: "has the NORMAL",
	},
	"mesh tangents negated": {
		file: "bake/scene/pose.go", at: "normal.store(pose.Normals", statement: "tangent = tangent.times(-1)", commands: meshBakes, says: "has the TANGENT",
	},
	"rest pose moved": {
		file: "bake/scene/pose.go", at: "position.store(pose.Positions", statement: "position[2] += 0.25", commands: []string{"bake --absolute"}, says: "has the POSITION",
	},
	"a bone's third column negated": {
		file: "bake/internal/bone/bone.go", at: "translation := rounding.ToRange(", statement: "matrix[2][2] *= -1", commands: meshBakes[1:], says: "column 2 of bone",
	},
	"keys sampled early": {
		file: "bake/internal/pose/keys.go", at: "return keyPair{next - 1,", statement: "span *= 1.05", commands: posedBakes, says: "the position is off",
	},
	"rotations blended in a straight line": {
		file: "bake/internal/pose/keys.go", at: "from, to := s, t", statement: "bend = 0", commands: posedBakes, says: "the position is off", texelsOnly: true,
	},
	"parents ignored": {
		file: "bake/internal/pose/pose.go", at: "if parent == noParent", statement: "parent = noParent", commands: posedBakes, says: "the position is off",
	},
	"inverse binds moved": {
		file: "bake/internal/pose/pose.go", at: "s.inverseBinds = append(", statement: "s.entries[i].InverseBind[1][3] += 0.02", commands: meshBakes, says: "the position is off",
	},
	"one lane's joints swapped": {
		file: "bake/internal/lanes/batch.go", at: "b.jointFrom(block,", statement: "if i == 0 { influence.Entry ^= 1 }", commands: meshBakes[:1], says: "the position is off",
	},
	"morphs without weight applied": {
		file: "bake/internal/lanes/worker.go", at: "if weight == 0", statement: "weight += 0.1", commands: meshBakes[:1], says: "the position is off",
	},
	"tangents not skinned": {
		file: "bake/internal/lanes/encode.go", at: "spare := e.unusedSpare", statement: "w.posed.tangent = b.source.tangent",
		commands: []string{"bake --tangents"}, says: "the tangent is off", texelsOnly: true,
	},
	"too much culled": {
		file: "bake/internal/pose/cull.go", at: "var morphed [3]float32", statement: "if bounds.Low[0] <= bounds.High[0] { return true }", commands: meshBakes[1:], says: "bounds",
	},
	"the last clip dropped": {
		file: "bake/internal/pose/model.go", at: "for clip := range s.Clips", statement: "s.Clips = s.Clips[:1]", commands: meshBakes, says: "its options ask for 2",
	},
	"a pattern's first match only": {
		file: "bake/internal/edit/pick.go", at: "if pattern.MatchString(", statement: "if found != nil { break }", commands: []string{"bake --clip *"}, says: "its options ask for 2",
	},
	"a cut a frame late": {
		file: "bake/internal/edit/cut.go", at: "slack := roundedTime", statement: "from, to = from+0.03, to+0.03", commands: withFlags("--clip A=wave@0.2..0.8s"), says: "but in the source",
	},
	"a cut without its last key": {
		file: "bake/internal/edit/cut.go", at: "channel.Times, channel.Values =", statement: "end--", commands: withFlags("--clip hop@0.2..0.8s"), says: "is off by",
	},
	"a merge without its last clip": {
		file: "bake/internal/edit/merge.go", at: "all := picks[0]", statement: "picks = picks[:1]", commands: []string{"bake --merge-clips"}, says: "is off by",
	},
	"a loop left open": {
		file: "bake/internal/edit/edit.go", at: "clip.Channels = slices.Clone(", statement: "clip.Closing = 0", commands: withFlags("--close-loop wave"), says: "is off by",
	},
	"a loop closed at another speed": {
		file: "bake/internal/edit/loop.go", at: "added := curve.Sum(", statement: "clear(lag)", commands: withFlags("--close-loop hop"), says: "is off by", texelsOnly: true,
	},
	"borrowed keys left as they are": {
		file: "bake/internal/edit/correct.go", at: "fix := channel.Correction", statement: "channel.Correction = nil", commands: withFlags("--animations LENDER"), says: "is off by",
	},
	"a borrowed joint turned the wrong way": {
		file: "bake/scene/borrow.go", at: "same := mgl64.QuatIdent()", statement: "fix.Turn = [4]float64{0, 0, 0.6, 0.8}", commands: withFlags("--animations LENDER"), says: "as it does in the clip's own file",
	},
	"a socket a frame behind": {
		file: "bake/internal/mesh/game.go", at: "at := skeleton.At(", statement: "moment.Time -= 0.03", commands: []string{"bake --socket 1", "bake --mode bone --socket 1"}, says: "socket",
	},
	"a rig's socket beside its node": {
		file: "bake/internal/rig/table.go", at: "game.Sockets = append(", statement: "m[12] += 0.01", commands: []string{rigBake + " --socket 1"}, says: "socket",
	},
	"a rig's socket turned": {
		file: "bake/internal/rig/table.go", at: "game.Sockets = append(", statement: "m[1] += 0.05", commands: []string{rigBake + " --socket 1"}, says: "socket",
	},
	"events a frame late": {
		file: "bake/internal/mesh/game.go", at: "return min(max(math.Round(", statement: "time += 0.03", commands: withFlags("--event hop:land@0.5s"), says: "has the events",
	},
	"a track that is not what was taken": {
		file: "bake/internal/mesh/game.go", at: "keys = append(", statement: "key[1] *= 0.99", commands: withFlags("--root-motion 0:xyz"), says: "of the root motion",
	},
	"root motion left in the clip": {
		file: "bake/internal/edit/root.go", at: "sin, cos := math.Sincos(", statement: "key[1] *= 0.9", commands: []string{"bake --root-motion 0:xyz", "bake --mode bone --root-motion 0:xyz"}, says: "is off by",
	},
	"tint and switches on no primitive": {
		file: "bake/internal/mesh/game.go", at: "return slices.Compact(", statement: "list = nil", commands: append(withFlags("--tint body"), withFlags("--switch body")...), says: "is wrong for parts[0]",
	},
	"a cache read a frame late": {
		file: "bake/internal/cache/motion.go", at: "times := m.cache.Times", statement: "time += 0.04", commands: []string{"bake CLOTH", "bake DEBRIS", rigBake + " DEBRIS"}, says: "is off by",
	},
	"a cache's frames not blended": {
		file: "bake/internal/cache/motion.go", at: "m.terms = append(m.terms, term{next,", statement: "share = 0", commands: []string{"bake CLOTH --fps 60"}, says: "is off by", texelsOnly: true,
	},
	"a cache's loop closed at another speed": {
		file: "bake/internal/cache/motion.go", at: "m.add(clip.Start, ofGap)", statement: "ofLag = 0", commands: []string{"bake CLOTH --close-loop *=0.2"}, says: "is off by", texelsOnly: true,
	},
	"a cache's normals from its first frame": {
		file: "bake/internal/cache/cache_pack.go", at: "normals = at.Normals()", statement: "return at.Positions(), p.Rest.Normals", commands: []string{"bake CLOTH"}, says: "the normal is off", texelsOnly: true,
	},
	"pieces that do not turn": {
		file: "bake/internal/cache/pieces.go", at: "for path, value := range", statement: "turn = mgl64.QuatIdent()", commands: []string{rigBake + " DEBRIS"}, says: "is off by",
	},
	"pieces that stray between the cache's frames": {
		file: "bake/internal/cache/pieces.go", at: "keys.Times = append(keys.Times, time)", commands: []string{rigBake + " DEBRIS"}, says: "is off by",
		statement: "if path == 0 && time > 0 { keys.Times, keys.Values = append(keys.Times, time-0.02), append(keys.Values, float32(place[0]), float32(place[1]), float32(place[2]+0.2)) }",
	},
	"cloth taken for a rigid piece": {
		file: "bake/internal/cache/pieces.go", at: "rigid.Misfit = max(", statement: "misfit, askew = 0, 0", commands: []string{"bake --mode auto CLOTH"}, says: "is off by",
	},
	"a piece's normals negated": {
		file: "bake/internal/cache/pieces.go", at: "rigid.Scene = f.skinned(", statement: "for i := range f.normals { f.normals[i] *= -1 }", commands: []string{rigBake + " DEBRIS"}, says: "of the normals are over",
	},
	"a rig's default budget doubled": {
		file: "bake/internal/mesh/bake.go", at: "return share * cmp.Or(", statement: "return 2 * share * o.size()", commands: []string{rigBake, "bake --mode auto"}, says: "without a budget in the request",
	},
	"a rig's frames too few": {
		file: "bake/internal/rig/thin.go", at: "for i, target := range s.targets", statement: "limit *= 100", commands: []string{rigBake}, says: "rig.maxError promises",
	},
	"a rig's hinges at the pivots": {
		file: "bake/internal/rig/table.go", at: "pivot, hinge := floats(", statement: "joint.hinge = joint.pivot", commands: []string{rigBake}, says: "the hinge of joint",
	},
	"a rig without parents": {
		file: "bake/internal/rig/table.go", at: "pivot, hinge := floats(", statement: "joint.parent = -1", commands: []string{rigBake}, says: "not as in the source",
	},
	"a rig's turns stored as stretches": {
		file: "bake/internal/rig/rig_split.go", at: "own[0], own[1], own[2], own[3] =", statement: "q = quad{w: 1}", commands: []string{rigBake}, says: "does not turn as its node does",
	},
	"a rig's normals negated": {
		file: "bake/scene/pose.go", at: "normal.store(pose.Normals", statement: "normal = normal.times(-1)", commands: []string{rigBake}, says: "the normal is off",
	},
	"a rig's tangents negated": {
		file: "bake/scene/pose.go", at: "normal.store(pose.Normals", statement: "tangent = tangent.times(-1)", commands: []string{rigBake}, says: "the tangent is off",
	},
	"the request's rate ignored": {
		file: "bake/internal/draft/draft.go", at: "o.FPS = cmp.Or(", statement: "o.FPS = 0", commands: []string{"bake --fps 12", "particles --fps 12"},
		says: "in the request it is 12", unrecorded: true,
	},
}

const faultVariable = "VATBAKE_PLANTED_FAULT"

// buildFaulty builds the program with every fault in it, each behind a value of faultVariable.
func buildFaulty(t *testing.T) string {
	dir, sources := t.TempDir(), map[string]string{}
	for name, f := range hostFaults {
		path := testenv.Path(t, f.file)
		if sources[path] == "" {
			text, err := os.ReadFile(path)
			must(t, err)
			sources[path] = strings.Replace(string(text), "\nimport ", "\nimport planted \"os\"\nimport ", 1)
		}
		if strings.Count(sources[path], "\t"+f.at) != 1 {
			t.Fatalf("%s no longer has just one %q", f.file, f.at)
		}
		guarded := fmt.Sprintf("\tif planted.Getenv(%q) == %q { %s }\n", faultVariable, name, f.statement)
		sources[path] = strings.Replace(sources[path], "\t"+f.at, guarded+"\t"+f.at, 1)
	}
	replace := map[string]string{}
	for path, source := range sources {
		replace[path] = filepath.Join(dir, strconv.Itoa(len(replace))+".go")
		must(t, os.WriteFile(replace[path], []byte(source), 0o666))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o666))
	program := filepath.Join(dir, "vatbake")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-overlay", filepath.Join(dir, "overlay.json"), "-o", program, "../..")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

// The faulty program does the checking too, so a check that shared the faulty code would pass.
func TestFaultsPlantedInTheHostAreCaught(t *testing.T) {
	program := buildFaulty(t)
	run := func(t *testing.T, fault string, code int, says string, args ...string) {
		t.Helper()
		process := exec.CommandContext(t.Context(), program, args...)
		process.Env = append(os.Environ(), faultVariable+"="+fault)
		if output, _ := process.CombinedOutput(); process.ProcessState.ExitCode() != code || !strings.Contains(string(output), says) {
			t.Errorf("%s: want exit code %d and the words %q; got %d and\n%s", args[0], code, says, process.ProcessState.ExitCode(), output)
		}
	}
	for name, f := range hostFaults {
		for _, text := range f.commands {
			t.Run(name+"/"+text, func(t *testing.T) {
				args, manifest := command(t, text)
				run(t, name, 1, f.says, append(args, "--verify", "full")...)
				if _, err := os.Stat(manifest); err == nil {
					t.Error("the wrong bake was stored")
				}
				// A budget is checked whatever --verify says.
				if !f.unrecorded && !slices.ContainsFunc(args, func(arg string) bool { return arg == "--max-bytes" || arg == "rig" || arg == "auto" }) {
					run(t, name, 0, "", append(args, "--verify", "off")...)
					run(t, name, 1, f.says, "verify", manifest)
				}
				if f.texelsOnly {
					args = append(args, "--force")
				}
				run(t, "", 0, "check passed", append(args, "--verify", "full")...)
			})
		}
	}
}
