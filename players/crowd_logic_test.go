package players_test

import (
	"testing"

	"github.com/vatbake/vatbake/players"
)

// What a crowd does without an engine is tested in JavaScript, in testdata/crowd.js.
func TestCrowdInNode(t *testing.T) {
	modules, err := players.BundleCrowdModule()
	check(t, err)
	runTool(t, "node", "testdata/crowd.js", writeTemp(t, "crowd.mjs", string(modules[0].Contents)))
}
