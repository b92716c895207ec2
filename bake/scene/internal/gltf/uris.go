package gltf

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"github.com/vatbake/vatbake/internal/text"
)

// URIs returns those of a file's buffers and images. Of a GLB it reads only the JSON.
func URIs(file io.Reader) (uris []string) {
	buffered := bufio.NewReader(file)
	content := io.Reader(buffered)
	if head, err := buffered.Peek(glbHeaderBytes + chunkHeadBytes); err == nil && bytes.HasPrefix(head, []byte(glbMagic)) {
		content = io.LimitReader(buffered, int64(binary.LittleEndian.Uint32(head[glbHeaderBytes:])))
		_, _ = buffered.Discard(len(head)) // Peek has buffered them
	}
	var doc struct{ Buffers, Images []struct{ URI string } }
	_ = json.NewDecoder(text.NewReader(content)).Decode(&doc) // Read explains a broken file
	for _, entry := range slices.Concat(doc.Buffers, doc.Images) {
		if entry.URI != "" {
			uris = append(uris, entry.URI)
		}
	}
	return uris
}
