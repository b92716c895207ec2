package browser_test

import (
	"image"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// bakeExample bakes into the folder that has node_modules.
func (e engine) bakeExample(t *testing.T, args ...string) baked {
	t.Helper()
	dir := filepath.Join(session.site, "examples")
	check(t, os.RemoveAll(dir))
	return e.bakeInto(t, dir, args...)
}

// openExample returns pictures of a page at the start, 0.3 s later, on pressing
// its last button and 0.5 s after that, with the buttons' labels.
func openExample(t *testing.T, url string) ([]*image.RGBA, []string) {
	t.Helper()
	var result struct {
		Pictures [][]byte
		Buttons  []string
	}
	refuseComplaints(t, send(t, object{"url": url}, &result))
	return decode(t, result.Pictures), result.Buttons
}

func TestExampleShowsACrowdUnderAnyName(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		model := filepath.Join(newFolder(t), "it's #1 & 100% {{title}} `é`.glb")
		check(t, os.Rename(creature(t), model))
		bake := e.bakeExample(t, "bake", model)
		bake.Clips[jump].Name = trickyName
		manifest, err := bake.Encode()
		check(t, err)
		check(t, os.WriteFile(bake.stem+".json", manifest, 0o644))

		pictures, buttons := openExample(t, bake.url("html")+"?count=4")
		if want := []string{"Mixed", "Walk", "Idle", trickyName}; !slices.Equal(buttons, want) {
			t.Errorf("the buttons are %q, want %q", buttons, want)
		}
		expectDifference(t, "time passes", pictures[0], pictures[1])
		expectMatch(t, "a fade starts without a jump", pictures[1], pictures[2])
		expectDifference(t, "after the fade", pictures[2], pictures[3])
	})
}

func TestExampleShowsParticles(t *testing.T) {
	eachEngine(t, func(t *testing.T, e engine) {
		pictures, _ := openExample(t, e.bakeExample(t, "particles", "--count", "4000", "--frames", "16").url("html"))
		expectDifference(t, "time passes", pictures[0], pictures[1])
		pictures, _ = openExample(t, e.bakeExample(t, "particles", "--preset", "smoke").url("html"))
		expectDifference(t, "dark smoke shows", pictures[0], pictures[1])
	})
}

// The other tests prove that nothing comes from a CDN only if this holds.
func TestARequestElsewhereIsCaught(t *testing.T) {
	var reached atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer elsewhere.Close()
	const e engine = "three"
	_, complaints := e.makeMistakes(t, e.bake(t, signs(t, "signs")), mistake{Options: object{"url": elsewhere.URL + "/a.vat.json"}})
	if reached.Load() || !strings.Contains(strings.Join(complaints, "\n"), elsewhere.URL) {
		t.Errorf("the request arrived: %v; complaints: %q", reached.Load(), complaints)
	}
}
