package players

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/vatbake/vatbake/bake/vat"
)

func unityFiles(m *vat.Manifest, name string) ([]File, error) {
	id, err := identifier(m, name)
	if err != nil {
		return nil, err
	}
	v, err := view{Manifest: m, ID: id}.withDecoder(HLSL, "unity/fetch.hlsl")
	if err != nil {
		return nil, err
	}
	return v.files(name, "unity", "shader", "hlsl", "cs")
}

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier names a bake's class and shader, which share one namespace with
// the whole project. The manifest is hashed too, since bakes in different
// folders may have the same name.
func identifier(m *vat.Manifest, name string) (string, error) {
	content := *m
	content.Player = nil
	data, err := json.Marshal(content)
	sum := sha256.Sum256(append(data, name...))
	return fmt.Sprintf("Vat_%.40s_%x", notInIdentifier.ReplaceAllString(name, "_"), sum[:4]), err
}
