// Package browser_test plays bakes in three.js and Babylon.js, in one Chromium
// with software WebGL, and compares them with the engines' own playback.
package browser_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/testenv"
)

// ownOriginOnly makes the browser refuse, and report, a request to anywhere else.
const ownOriginOnly = "default-src 'self' 'unsafe-inline' blob: data:"

// session is the server and browser that all tests share, one test at a time.
var session struct {
	site     string // the folder that is served as /site/
	stages   string // the address of a build of testdata/page, to use in its place
	folders  int
	server   *httptest.Server
	driver   *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func TestMain(m *testing.M) {
	code := m.Run()
	var err error
	if session.driver != nil {
		err = errors.Join(session.requests.Close(), session.driver.Wait())
		session.server.Close()
	}
	if err = errors.Join(err, os.RemoveAll(session.site)); err != nil {
		fmt.Fprintln(os.Stderr, "closing the browser:", err)
		code = 1
	}
	os.Exit(code)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB) {
	t.Helper()
	if session.driver != nil {
		return
	}
	for _, name := range []string{"three", "@babylonjs/core", "@babylonjs/loaders", "puppeteer-core"} {
		testenv.NodePackage(t, name)
	}
	driver := exec.Command(testenv.Tool(t, "node"), "testdata/driver.js", testenv.Tool(t, "chromium"))
	driver.Stderr = os.Stderr
	requests, inErr := driver.StdinPipe()
	answers, outErr := driver.StdoutPipe()
	site, siteErr := os.MkdirTemp("", "vatbake-browser")
	session.site = site
	check(t, errors.Join(inErr, outErr, siteErr))
	check(t, driver.Start())
	session.driver, session.requests, session.answers = driver, requests, json.NewDecoder(answers)
	session.server = httptest.NewServer(routes(testenv.Path(t, "node_modules")))
}

func routes(nodeModules string) http.Handler {
	mux := http.NewServeMux()
	for prefix, dir := range map[string]string{
		"/site/": session.site, "/page/": "testdata/page",
		// The second stands for an npm install beside the example pages.
		"/node_modules/": nodeModules, "/site/examples/node_modules/": nodeModules,
	} {
		mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(dir))))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", ownOriginOnly)
		mux.ServeHTTP(w, r)
	})
}

// send passes a request to driver.js, and returns the errors and warnings that
// the browser had meanwhile.
func send(t testing.TB, request map[string]any, result any) []string {
	t.Helper()
	start(t)
	check(t, json.NewEncoder(session.requests).Encode(request))
	answer := struct {
		Result     any
		Complaints []string
	}{Result: result}
	check(t, session.answers.Decode(&answer))
	return answer.Complaints
}

func refuseComplaints(t testing.TB, complaints []string) {
	t.Helper()
	if len(complaints) > 0 {
		t.Fatalf("the browser complains:\n%.4000s", strings.Join(complaints, "\n"))
	}
}

// engine is a value of --engine, and the name of its stage in testdata/page.
type engine string

func eachEngine(t *testing.T, test func(*testing.T, engine)) {
	each(t, []engine{"three", "babylon"}, test)
}

// eachPlayer adds WebGPU, whose stage draws only bakes.
func eachPlayer(t *testing.T, test func(*testing.T, engine)) {
	each(t, []engine{"three", "babylon", "webgpu"}, test)
}

func each(t *testing.T, engines []engine, test func(*testing.T, engine)) {
	for _, name := range engines {
		t.Run(string(name), func(t *testing.T) {
			start(t)
			test(t, name)
		})
	}
}

// call runs a function of the engine's stage.
func (e engine) call(t testing.TB, name string, argument, result any) []string {
	t.Helper()
	stage := cmp.Or(session.stages, session.server.URL+"/page") + "/stage.html?" + string(e)
	return send(t, map[string]any{"url": stage, "name": name, "argument": argument}, result)
}

// newFolder returns an empty folder that the server serves.
func newFolder(t testing.TB) string {
	t.Helper()
	start(t)
	session.folders++
	dir := filepath.Join(session.site, strconv.Itoa(session.folders))
	check(t, os.Mkdir(dir, 0o755))
	return dir
}

// urlOf returns the address of a file below session.site.
func urlOf(path string) string {
	served := url.URL{Path: "/site" + filepath.ToSlash(strings.TrimPrefix(path, session.site))}
	return session.server.URL + served.EscapedPath()
}

// baked is a bake in a served folder.
type baked struct {
	*vat.Bake
	stem string // the path of its files, up to and with ".vat"
}

func (b baked) url(extension string) string { return urlOf(b.stem + "." + extension) }

// run executes a vatbake command that bakes for this engine, if it has a name, into dir.
func (e engine) run(t testing.TB, dir string, args ...string) error {
	t.Helper()
	var output bytes.Buffer
	if e != "" {
		args = append(args, "--engine", string(e))
	}
	if code := cli.Run(t.Context(), append(args, "-o", dir, "--verify", "off"), &output, &output); code != 0 {
		return fault.Kind(code).Errorf("%s", &output)
	}
	return nil
}

func (e engine) bakeInto(t testing.TB, dir string, args ...string) baked {
	t.Helper()
	check(t, e.run(t, dir, args...))
	manifests, err := vat.Find(dir)
	check(t, err)
	bake, err := vat.Open(manifests[0])
	check(t, err)
	return baked{bake, strings.TrimSuffix(manifests[0], ".json")}
}

func (e engine) bake(t testing.TB, model string, flags ...string) baked {
	t.Helper()
	return e.bakeInto(t, newFolder(t), append([]string{"bake", model}, flags...)...)
}
