package verify

import "testing"

// Obviously makes the check take every vertex through the reference, for one test.
func Obviously(t *testing.T) {
	screens = false
	t.Cleanup(func() { screens = true })
}
