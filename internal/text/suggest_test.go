package text

import "testing"

func TestSuggest(t *testing.T) {
	names := []string{"Idle_Long", "Idles", "Idle", "Running_A", "Armature|Jump|Start", "Armature|Jump", "Über", ""}
	for typed, want := range map[string]string{
		"idle": "Idle", "IDLE ": "Idle", "Idl": "Idle", "runing_a": "Running_A", "running a": "Running_A", "jump": "Armature|Jump",
		"über": "Über", "Death": "", "a": "", "7": "", "": "",
	} {
		if got := Suggest(typed, names); got != want {
			t.Errorf("%q suggests %q, want %q", typed, got, want)
		}
	}
}
