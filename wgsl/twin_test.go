package wgsl

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryKernelHasAGoTwinOfItsName(t *testing.T) {
	kernels, err := fs.Glob(files, "*.wgsl")
	if err != nil || len(kernels) == 0 {
		t.Fatalf("found %v: %v", kernels, err)
	}
	for _, kernel := range kernels {
		source, _ := files.ReadFile(kernel)
		twin := regexp.MustCompile(`// Go twin: (\S+/` + strings.TrimSuffix(kernel, ".wgsl") + `\.go)`).FindSubmatch(source)
		if twin == nil {
			t.Errorf("%s names no Go file of its own name", kernel)
		} else if _, err := os.Stat("../" + string(twin[1])); err != nil {
			t.Error(err)
		}
	}
}
