package scene

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// externalRig saves the rig as model/rig.gltf in dir, with the given URIs.
func externalRig(t *testing.T, dir, bufferURI, imageURI string) string {
	f := gltftest.Rig()
	f.Set("images/0/uri", imageURI)
	gltftest.Write(t, dir, "model/rig.bin", f.Bin)
	gltftest.Write(t, dir, "model/skin.png", gltftest.PNG(2))
	gltftest.Write(t, dir, "outside.bin", f.Bin)
	gltftest.Write(t, dir, "outside.png", gltftest.PNG(3))
	return gltftest.Write(t, dir, "model/rig.gltf", f.Text(bufferURI))
}

func TestListsInputs(t *testing.T) {
	dir := t.TempDir()
	s := mustLoad(t, externalRig(t, dir, "rig.bin", "skin.png"), Options{})
	var want []Input
	for _, name := range []string{"rig.gltf", "rig.bin", "skin.png"} {
		path := filepath.Join(dir, "model", name)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, Input{path, fmt.Sprintf("%x", sha256.Sum256(data))})
	}
	if !slices.Equal(s.Inputs, want) {
		t.Errorf("got %v, want %v", s.Inputs, want)
	}
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
}

func TestFindsFilesBesideALinkedModel(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link.gltf")
	symlink(t, externalRig(t, t.TempDir(), "../outside.bin", "skin.png"), link)
	if s := mustLoad(t, link, Options{}); len(s.Inputs) != 3 {
		t.Errorf("got inputs %v and warnings %q", s.Inputs, s.Warnings)
	}
}

func TestRootConfinesReads(t *testing.T) {
	dir := t.TempDir()
	root := filepath.Join(dir, "model")
	confined := Options{Root: root}
	externalRig(t, dir, "rig.bin", "skin.png")
	symlink(t, "../outside.bin", filepath.Join(root, "link.bin"))
	symlink(t, dir, filepath.Join(root, "folder"))
	symlink(t, filepath.Join(root, "rig.bin"), filepath.Join(root, "inside.bin"))
	outside := filepath.ToSlash(filepath.Join(dir, "outside.bin"))
	for _, uri := range []string{"../outside.bin", `..\outside.bin`, "%2e%2e/outside.bin", outside, "file://" + outside, "link.bin", "folder/outside.bin"} {
		model := externalRig(t, dir, uri, "skin.png")
		mustLoad(t, model, Options{})
		wantRefusal(t, model, confined, "buffers[0]", "outside ‹root›")
	}
	wantRefusal(t, externalRig(t, dir, "../absent.bin", "skin.png"), confined, "outside ‹root›")
	wantRefusal(t, externalRig(t, dir, "absent.bin", "skin.png"), confined, "no such file")
	mustLoad(t, externalRig(t, dir, "../model/inside.bin", "skin.png"), confined)

	model := externalRig(t, dir, "rig.bin", "../outside.png")
	s := mustLoad(t, model, confined)
	wantWarning(t, s, "images[0]", "outside ‹root›")
	if bytes.Contains(writeMesh(t, s, 1).data, gltftest.PNG(3)) {
		t.Error("the mesh holds an image from outside the root")
	}
	elsewhere := gltftest.Rig().Save(t)
	wantRefusal(t, elsewhere, confined, "outside ‹root›")
	wantRefusal(t, model, Options{Root: root, Animations: []string{elsewhere}}, "outside ‹root›")
	wantRefusal(t, model, Options{Root: model}, "not a folder")

	symlink(t, root, filepath.Join(dir, "alias"))
	t.Chdir(dir)
	mustLoad(t, "model/rig.gltf", Options{Root: "alias"})
}

func TestFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	defer server.Close()
	for _, base := range []string{server.URL, strings.TrimPrefix(server.URL, "http:")} {
		wantRefusal(t, externalRig(t, t.TempDir(), base+"/rig.bin", "skin.png"), Options{}, "buffers[0]", "network")
		wantWarning(t, mustLoad(t, externalRig(t, t.TempDir(), "rig.bin", base+"/skin.png"), Options{}), "images[0]", "network")
	}
}

func TestEmbedsOnlyImages(t *testing.T) {
	const private = "a private note"
	for content, want := range map[string]string{
		private:                       "not a PNG",
		"\x89PNG\r\n\x1a\n" + private: "not a PNG",
		source.LFSPrefix + private:    "git lfs pull",
	} {
		dir := t.TempDir()
		gltftest.Write(t, dir, "model/note.png", []byte(content))
		s := mustLoad(t, externalRig(t, dir, "rig.bin", "note.png"), Options{})
		wantWarning(t, s, "images[0]", "note.png", want)
		if bytes.Contains(writeMesh(t, s, 1).data, []byte(private)) || len(s.Inputs) != 2 {
			t.Errorf("the note reached the output; inputs are %v", s.Inputs)
		}
	}
}
