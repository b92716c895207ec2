package keep

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestSourcesAreKeptWhenTheBakesFolderIsALink(t *testing.T) {
	dir := t.TempDir()
	image, link := gltftest.Write(t, dir, "art/skin.png", nil), filepath.Join(dir, "out")
	target := filepath.Join(dir, "deep", "er")
	if err := errors.Join(os.MkdirAll(target, 0o777), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	precious := FilesOf(&vat.Bake{Dir: link, Manifest: vat.Manifest{Inputs: []vat.Input{{File: "../../art/skin.png"}}}})
	if Check("-o", image, precious) == nil {
		t.Error("a source may be replaced")
	}
	if err := Check("-o", filepath.Join(dir, "art", "other.png"), precious); err != nil {
		t.Error(err)
	}
}

func TestNoSpellingOfABakesFileMayBeWritten(t *testing.T) {
	dir := t.TempDir()
	gltftest.Write(t, dir, "out/Fox.vat.json", []byte(`{"format": "vatbake", "version": 99, "inputs": [{"file": "Fox.glb"}],
		"player": ["Fox.vat.html"], "checksums": {"Fox.0.png": "", "Fox.missing.png": ""}}`))
	for _, name := range []string{"out/Fox.vat.html", "out/Fox.0.png", "out/Fox.glb", "out/Broken.vat.json", "out/sub/old.png"} {
		gltftest.Write(t, dir, name, nil)
	}
	for link, target := range map[string]string{"page.png": "out/Fox.0.png", "manifest.xml": "out/Broken.vat.json", "alias": "out", "deep": "out/sub"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	for path, refused := range map[string]bool{
		"out/Fox.vat.json": true, "out/Broken.vat.json": true, "out/Fox.vat.html": true, "out/Fox.glb": true, "out/Fox.missing.png": true,
		"out/FOX.0.PNG": true, "page.png": true, "manifest.xml": true, "alias/Fox.0.png": true, "deep/../Fox.0.png": true,
		"Fox.0.png": false, "out/Fox.png": false, "out/sub/old.png": false,
	} {
		if picture, report := Check("-o", path, nil), CheckReport(path); (picture != nil) != refused || (report != nil) != refused {
			t.Errorf("%s gave %v and %v", path, picture, report)
		}
	}
}

func TestAReportIsNotWrittenThroughAHardLink(t *testing.T) {
	page, report := gltftest.Write(t, t.TempDir(), "Fox.0.png", []byte("page")), filepath.Join(t.TempDir(), "report.xml")
	if err := errors.Join(os.Link(page, report), WriteReport(report, []byte("report"))); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{page: "page", report: "report"} {
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, %v", path, got, err)
		}
	}
}
