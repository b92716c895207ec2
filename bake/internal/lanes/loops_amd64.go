package lanes

import "golang.org/x/sys/cpu"

func fastest() *loops {
	if !cpu.X86.HasAVX2 || !hasF16C() {
		return &plain
	}
	return &loops{
		skinPositionsAVX2, skinSurfaceAVX2, toRangeAVX2, fromRangeAVX2, toHalvesAVX2, fromHalvesAVX2,
		toLevelsAVX2, fromLevelsAVX2, widenAVX2, distancesAVX2, narrowAVX2, joinBytesAVX2,
	}
}

func hasF16C() bool
func skinPositionsAVX2(out, in *Vectors, joints []blockJoint, palette []Matrix)
func skinSurfaceAVX2(out, in, source *surface, joints []blockJoint, palette []Matrix, tangents bool)
func toRangeAVX2(out, v, rest *plane, bias, factor float32)
func fromRangeAVX2(out, v, rest *plane, bias, factor float32)
func toHalvesAVX2(out *words, v *plane)
func fromHalvesAVX2(out *plane, bits *words)
func toLevelsAVX2(out *words, v *plane, factor, plus, top float32)
func fromLevelsAVX2(out *plane, bits *words)
func widenAVX2(v *plane, low, high float32) (least, most float32)
func distancesAVX2(out *plane, from, to, truth *Vectors, share float32)
func narrowAVX2(out []byte, bits *words)
func joinBytesAVX2(out []byte, red, green, blue, alpha *words, withAlpha bool)
