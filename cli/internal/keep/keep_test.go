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
