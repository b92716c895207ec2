//go:build linux

package outputs

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

const (
	noGL        = "__EGL_VENDOR_LIBRARY_FILENAMES=/none"
	lostMessage = "run the command again, and if it recurs update the driver"
)

// faultyDriver builds testdata/faulty_driver.c, and returns what runs a command
// on it with a fault.
func (p project) faultyDriver() func(fault string, command ...string) *process {
	library, listing := filepath.Join(p.dir, "driver.so"), filepath.Join(p.dir, "driver.json")
	build := exec.Command(testenv.Tool(p.t, "cc"), "-shared", "-fPIC", "-o", library, "testdata/faulty_driver.c", "-ldl", "-pthread")
	if out, err := build.CombinedOutput(); err != nil {
		p.t.Fatalf("%v\n%s", err, out)
	}
	const contents = `{"file_format_version": "1.0.0", "ICD": {"api_version": "1.1.0", "library_path": "./driver.so"}}`
	must(p.t, os.WriteFile(listing, []byte(contents), 0o666))
	return func(fault string, command ...string) *process {
		env := []string{"env", "-u", "RUST_BACKTRACE", "FAULT=" + fault, "VK_ICD_FILENAMES=" + listing, "VK_DRIVER_FILES=" + listing}
		return p.start(slices.Concat(env, command)...)
	}
}

func (r *process) count(words string) int { return strings.Count(r.output.String(), words) }

func TestALostGPULeavesTheEarlierBake(t *testing.T) {
	p := newProject(t)
	run := p.faultyDriver()
	p.bake()
	earlier := p.snapshot()
	for _, fault := range []string{
		"vkQueueSubmit 2 lost", "vkGetSemaphoreCounterValue 3 lost", "vkQueueSubmit 2 abort", "vkQueueSubmit 2 segfault", "vkQueueSubmit 2 thread",
	} {
		running := run(fault, bakeCommand("--fps", "4", "--adapter", "vulkan", "--json")...)
		running.expect(3, lostMessage)
		output := running.output.String()
		var document struct {
			Error    string
			ExitCode int
		}
		must(t, json.NewDecoder(strings.NewReader(output[max(0, strings.Index(output, "{")):])).Decode(&document))
		if document.ExitCode != 3 || !strings.Contains(document.Error, "the GPU was lost") || running.count("\n") > 16 {
			t.Errorf("%s gives:\n%s", fault, output)
		}
		left := p.snapshot()
		maps.DeleteFunc(left, func(name string, _ [32]byte) bool { return strings.HasPrefix(name, ".vatbake-") }) // as after a kill
		expectSame(t, left, earlier)
	}
	p.bake("--force")
	expectSame(t, p.snapshot(), earlier)
}

// These losses reach Go as errors, so the bake also removes its scratch files.
func TestALossThatTheLibraryReportsIsAnError(t *testing.T) {
	p := newProject(t)
	run := p.faultyDriver()
	p.bake()
	earlier := p.snapshot()
	for _, fault := range []string{"vkCreateBuffer 4 lost", "vkCreateImage 1 lost", "vkBeginCommandBuffer 3 lost"} {
		running := run(fault, bakeCommand("--fps", "4", "--adapter", "vulkan")...)
		if running.expect(3, "(vulkan): the GPU was lost; "+lostMessage); running.count("\n") != 1 {
			t.Errorf("%s gives:\n%s", fault, &running.output)
		}
		expectSame(t, p.snapshot(), earlier)
	}
}

func TestEveryCommandReportsALostGPU(t *testing.T) {
	p := newProject(t)
	run := p.faultyDriver()
	p.bake()
	for _, command := range []string{"particles -o jet --count 9", "preview out -o out.png", "bench --kernel pose --sizes 64"} {
		run("vkQueueSubmit 1 lost", slices.Concat([]string{program}, strings.Fields(command), []string{"--adapter", "vulkan"})...).expect(3, lostMessage)
	}
	run("vkEnumeratePhysicalDevices 1 segfault", program, "adapters").expect(3, lostMessage)
	// To conform, a loss is the failure of one case.
	run("vkQueueSubmit 1 lost", program, "conform", "--adapter", "vulkan", "--run", "int/add").expect(1, "crashed: exit status 3")
}

// A quit signal becomes a panic that nothing recovers.
func TestACrashOfGoIsNotBadInput(t *testing.T) {
	running := newProject(t).startLongBake()
	must(t, running.cmd.Process.Signal(syscall.SIGQUIT))
	running.expect(3, "vatbake: crashed")
}

func TestAnUnusableDefaultAdapterIsReplaced(t *testing.T) {
	p := newProject(t)
	run := p.faultyDriver()
	copyFile(t, filepath.Join(p.dir, "creature.glb"), filepath.Join(p.dir, "twin.glb"))
	batch := bakeCommand("twin.glb", "--fps", "4", "--force", "--json")
	for _, fault := range []string{"vkCreateDevice 1 refuse", "vkCreateComputePipelines 1 refuse", "vkCreateComputePipelines 3 full"} {
		running := run(fault, batch...)
		if running.expect(0, `"baked": 2`); running.count("(gl) instead") != 1 || running.count(`"backend": "gl"`) != 2 {
			t.Errorf("%s gives:\n%s", fault, &running.output)
		}
		running = run(fault, append([]string{noGL}, batch...)...)
		if running.expect(0, `"baked": 2`); running.count("using the CPU instead") != 1 {
			t.Errorf("%s gives:\n%s", fault, &running.output)
		}
		run(fault, append(batch, "--adapter", "vulkan")...).expect(3, "pick another --adapter")
	}
	p.verify().expect(0, "")

	const noKernels, noDrawing = "vkCreateComputePipelines 1 refuse", "vkCreateGraphicsPipelines 1 refuse"
	run(noKernels, program, "particles", "-o", "jet", "--count", "9").expect(0, "(gl) instead")
	run(noKernels, program, "bench", "--kernel", "pose", "--sizes", "64", "--time", "10ms").expect(0, "(gl) instead")
	preview := []string{program, "preview", "out/twin.vat.json", "-o", "out.png", "--size", "32"}
	run(noDrawing, preview...).expect(0, "(gl) instead")
	run(noDrawing, append([]string{noGL}, preview...)...).expect(3, "pick another --adapter")
}

func TestTheDefaultAdapterGetsNoTrialCompilation(t *testing.T) {
	run := newProject(t).faultyDriver()
	compilations := func(flags ...string) int {
		running := run("vkCreateComputePipelines 1 count", append([]string{noGL}, bakeCommand(append(flags, "--fps", "4", "--force")...)...)...)
		running.expect(0, "counted")
		return running.count("counted")
	}
	if byDefault, named := compilations(), compilations("--adapter", "vulkan"); byDefault != named {
		t.Errorf("%d compilations, and %d on a named adapter", byDefault, named)
	}
}
