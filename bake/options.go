package bake

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/players"
)

const (
	defaultFPS     = 30
	defaultMaxSize = 8192
	// largestSide is the most texels on a side that any current GPU loads.
	largestSide = 32768
	// highestFPS is ten times what --max-error tries.
	highestFPS = 10_000
)

// resolveOptions refuses what cannot work, and fills in every default that does
// not depend on the model.
func resolveOptions(o vat.Options, kind vat.Kind) (vat.Options, error) {
	if o.Engine != "" {
		if err := players.Configure(&o, kind); err != nil {
			return o, fault.Input.Wrap(err)
		}
	}
	o.FPS = cmp.Or(o.FPS, defaultFPS)
	o.MaxSize = cmp.Or(o.MaxSize, defaultMaxSize)
	o.Range = cmp.Or(o.Range, rangeAxis)
	o.Compress = cmp.Or(o.Compress, string(texfile.Fast))
	o.Position = cmp.Or(o.Position, defaultPosition(kind, o.Container))
	o.Container = cmp.Or(o.Container, o.Position.Containers()[0])
	if kind != vat.KindParticles {
		o.Mode = kind
	}
	if kind == vat.KindVertex {
		o.Normal = cmp.Or(o.Normal, vat.XYZ8)
	}
	return o, cmp.Or(checkChoices(o, kind), checkNumbers(o, kind), checkPairs(o, kind))
}

func defaultPosition(kind vat.Kind, container string) vat.Encoding {
	switch {
	case kind == vat.KindBone:
		return vat.F32 // bone textures are small, and halves cost a millimetre a metre
	case container == string(texfile.PNG):
		return vat.Unorm16
	}
	return vat.F16
}

func valueRole(kind vat.Kind) vat.Role {
	if kind == vat.KindBone {
		return vat.RoleBone
	}
	return vat.RolePosition
}

func checkChoices(o vat.Options, kind vat.Kind) error {
	position := "‹position›"
	if kind == vat.KindBone {
		position = "with ‹mode› bone, ‹position›"
	}
	return cmp.Or(
		oneOf("‹mode›", cmp.Or(o.Mode, vat.KindVertex), vat.KindVertex, vat.KindBone),
		oneOf(position, o.Position, valueRole(kind).Encodings()...),
		oneOf("‹normal›", cmp.Or(o.Normal, vat.None), append(vat.RoleNormal.Encodings(), vat.None)...),
		oneOf("‹range›", o.Range, rangeAxis, rangeUniform),
		oneOf("‹container›", texfile.Container(o.Container), texfile.EXR, texfile.PNG, texfile.KTX2),
		oneOf("‹compress›", texfile.Compression(o.Compress), texfile.None, texfile.Fast, texfile.Best),
	)
}

func oneOf[T ~string](flag string, value T, choices ...T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fault.Input.Errorf("%s cannot be %q; it is one of %s", flag, value, join(choices))
}

func join[T ~string](words []T) string {
	var list []string
	for _, word := range words {
		list = append(list, string(word))
	}
	return strings.Join(list, ", ")
}

func checkNumbers(o vat.Options, kind vat.Kind) error {
	switch {
	case kind == vat.KindParticles && !(o.FPS > 0 && o.FPS <= highestFPS):
		return fault.Input.Errorf("‹fps› must be above 0 and at most %d", highestFPS)
	case o.FPS != vat.SourceRate && !(o.FPS > 0 && o.FPS <= highestFPS):
		return fault.Input.Errorf("‹fps› must be above 0 and at most %d, or `source`", highestFPS)
	case o.MaxSize < 1 || o.MaxSize > largestSide:
		return fault.Input.Errorf("‹maxSize› must be from 1 to %d", largestSide)
	case !(o.MaxError >= 0) || math.IsInf(o.MaxError, 0) || o.MaxBytes < 0:
		return fault.Input.Errorf("‹maxError› and ‹maxBytes› must be positive")
	}
	return nil
}

func checkPairs(o vat.Options, kind vat.Kind) error {
	hasNormals := o.Normal != "" && o.Normal != vat.None
	wantsTangents := o.Tangents != nil && *o.Tangents
	switch {
	case !slices.Contains(o.Position.Containers(), o.Container):
		return fault.Input.Errorf("‹container› %s cannot hold ‹position› %s; the pairs that work are %s",
			o.Container, o.Position, workingPairs(valueRole(kind)))
	case o.Range == rangeUniform && (o.Position == vat.F32 || o.Position == vat.F32Bytes):
		return fault.Input.Errorf("‹position› %s stores plain floats and has no range; ‹range› uniform works with f16, unorm16, unorm8 and split16", o.Position)
	case kind != vat.KindVertex && (hasNormals || wantsTangents || o.Spare != ""):
		return fault.Input.Errorf("a %s bake has no normal texture, so ‹normal›, ‹tangents› and ‹spare› do not apply", kind)
	case o.Spare != "" && o.Normal != vat.Oct8 && o.Normal != vat.XY8:
		return fault.Input.Errorf("‹normal› %s has no free channel; ‹spare› works with ‹normal› oct8 and xy8", o.Normal)
	case wantsTangents && !hasNormals:
		return fault.Input.Errorf("‹tangents› are stored like normals, so they do not work with ‹normal› none")
	}
	return nil
}

func workingPairs(role vat.Role) string {
	var pairs []string
	for _, container := range []texfile.Container{texfile.EXR, texfile.PNG, texfile.KTX2} {
		held := slices.DeleteFunc(role.Encodings(), func(e vat.Encoding) bool { return !slices.Contains(e.Containers(), string(container)) })
		if len(held) > 0 {
			pairs = append(pairs, fmt.Sprintf("%s with %s", container, join(held)))
		}
	}
	return strings.Join(pairs, "; ")
}
