package conform

import (
	"bytes"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/fault"
)

func FuzzExpectations(f *testing.F) {
	f.Add([]byte("# known\r\nint/rem\nloop/* LLVMpipe gl # the cap\n\nint/typo\n"))
	f.Add([]byte("\xff\xfei\x00*\x00\n\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		list, err := ReadExpectations(bytes.NewReader(data))
		if err != nil {
			if fault.KindOf(err) != fault.Input {
				t.Fatal(err)
			}
			return
		}
		report := &Report{Adapters: []AdapterReport{{Name: "llvmpipe", Backend: "gl", Cases: []Result{{ID: "int/add"}}}}}
		list.Mark(report)
		if unknown := list.Unknown(); slices.Contains(unknown, "int/add") ||
			report.Adapters[0].Cases[0].ExpectedFailure && len(unknown) == len(list.entries) {
			t.Fatalf("a case is marked, but %q are unknown", unknown)
		}
	})
}

func TestTheLongestExpectationIsReadOrRefused(t *testing.T) {
	for size, refused := range map[int]bool{256 << 10: false, 256<<10 + 1: true} {
		if _, err := ReadExpectations(bytes.NewReader(bytes.Repeat([]byte("*"), size))); (err != nil) != refused {
			t.Errorf("%d bytes give %v", size, err)
		}
	}
}
