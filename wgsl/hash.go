package wgsl

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"regexp"
)

var include = regexp.MustCompile(`\btemplate "([^"]+\.wgsl)"`)

// Hash identifies the text of the kernel in NAME.wgsl and of all that it
// includes, whatever shape and values fill it in.
func Hash(name string) (string, error) { return hashIn(files, name) }

func hashIn(folder fs.FS, name string) (string, error) {
	hash := sha256.New()
	if err := copyWithIncludes(hash, folder, file(name)); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func copyWithIncludes(w io.Writer, folder fs.FS, path string) error {
	text, err := fs.ReadFile(folder, path)
	if err != nil {
		return err
	}
	for _, match := range include.FindAllSubmatch(text, -1) {
		if err := copyWithIncludes(w, folder, string(match[1])); err != nil {
			return err
		}
	}
	_, err = w.Write(text)
	return err
}
