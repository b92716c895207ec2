//go:build cgo && amd64 && (linux || draco) && !nodraco

package draco

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime"
	"strings"

	native "github.com/qmuntal/draco-go/draco"
)

// workerVariable marks a child process that only decodes.
const workerVariable = "VATBAKE_DRACO_WORKER"

type request struct {
	Stream []byte
	Most   int
}

type reply struct {
	Mesh    Mesh
	Problem Damaged
}

func init() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var job request
		if requests.Decode(&job) != nil || replies.Encode(decode(job)) != nil {
			os.Exit(0)
		}
		runtime.GC() // only finalizers free the decoder's memory
	}
}

func decode(job request) reply {
	// The base is room for the threads and the heap of Go. The rest is for the decoder's tables of corners.
	const baseBytes, bytesInNumber = 256 << 20, 64
	if len(job.Stream) == 0 {
		return reply{Problem: "it is empty"}
	}
	decoder, mesh := native.NewDecoder(), native.NewMesh()
	defer runtime.KeepAlive(decoder)
	defer runtime.KeepAlive(mesh)
	limitMemory(baseBytes + bytesInNumber*job.Most)
	if err := decoder.DecodeMesh(mesh, job.Stream); err != nil {
		return reply{Problem: Damaged(strings.TrimSuffix(strings.TrimPrefix(err.Error(), "draco: "), "."))}
	}
	points, numbers := int(mesh.NumPoints()), 3*int(mesh.NumFaces())
	if points == 0 || numbers == 0 {
		return reply{Problem: "it has no triangles"}
	}
	for i := range mesh.NumAttrs() {
		numbers += points * int(uint8(mesh.Attr(i).NumComponents()))
	}
	if numbers > job.Most {
		return reply{Problem: Damaged(fmt.Sprintf("its %d vertices and %d triangles are far more than its accessors state", points, mesh.NumFaces()))}
	}
	decoded := Mesh{Points: points, Indices: make([]uint32, 3*mesh.NumFaces()), Attributes: map[uint32]Attribute{}}
	mesh.Faces(decoded.Indices) // it writes three numbers a face, but would make room for one
	for i := range mesh.NumAttrs() {
		if attribute := mesh.Attr(i); attribute.NumComponents() > 0 {
			decoded.Attributes[attribute.UniqueID()] = Attribute{int(attribute.NumComponents()), valuesOf(mesh, attribute)}
		}
	}
	return reply{Mesh: decoded}
}

// valuesOf reads an attribute in its own type, since the decoder's conversions may normalise.
func valuesOf(mesh *native.Mesh, attribute *native.PointAttr) []float32 {
	values, ok := mesh.AttrData(attribute, nil)
	if !ok {
		return nil
	}
	switch values := values.(type) {
	case []float32:
		return values
	case []int8:
		return floats(values)
	case []uint8:
		return floats(values)
	case []int16:
		return floats(values)
	case []uint16:
		return floats(values)
	case []int32:
		return floats(values)
	case []uint32:
		return floats(values)
	}
	return nil
}

func floats[T int8 | uint8 | int16 | uint16 | int32 | uint32](values []T) []float32 {
	converted := make([]float32, len(values))
	for i, value := range values {
		converted[i] = float32(value)
	}
	return converted
}
