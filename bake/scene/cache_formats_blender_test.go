package scene

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"
)

// testdata/blender/export.py wrote the files, and sheet.json from Blender's own mesh.
func TestCachesAsBlenderHoldsThem(t *testing.T) {
	var held []spread
	if data, err := os.ReadFile("testdata/blender/sheet.json"); err != nil || json.Unmarshal(data, &held) != nil {
		t.Fatal("sheet.json cannot be read:", err)
	}
	for name, has := range map[string]struct{ faces, colors bool }{
		"sheet_#.obj": {faces: true}, "text_#.ply": {true, true}, "binary_#.ply": {true, true}, "sheet.pc2": {}, "sheet.mdd": {},
		"sheet_#.glb": {faces: true}, // Blender 3.4 puts the colours of corners on the wrong vertices
	} {
		t.Run(name, func(t *testing.T) {
			_, frames := mustSpread(t, "testdata/blender/"+name)
			if len(frames) != len(held) {
				t.Fatalf("%d frames", len(frames))
			}
			for frame, want := range held {
				got := frames[frame][0]
				if !has.faces {
					wantSpread(t, got, spread{Positions: want.Positions})
					continue
				}
				if len(got.Corners) < len(want.Corners) {
					t.Fatalf("%d corners", len(got.Corners))
				}
				for corner, point := range got.Corners { // exporters reorder points, and this sheet has no seam
					same := slices.IndexFunc(want.Corners, func(other uint32) bool {
						return vectorAt(want.Positions, 3, int(other)).minus(vectorAt(got.Positions, 3, int(point))).length() < 1e-5
					})
					if same < 0 {
						t.Fatalf("frame %d has no point like %d", frame, point)
					}
					wantNear(t, "UV", got.UVs[2*corner:][:2], float64(want.UVs[2*same]), 1-float64(want.UVs[2*same+1]))
					const fourDecimals, byteOfSRGB = 2e-4, 0.01
					normal := vectorAt(got.Normals, 3, corner)
					if normal.minus(vectorAt(want.Normals, 3, same)).length() > fourDecimals {
						t.Errorf("frame %d, corner %d: the normal is %v", frame, corner, normal)
					}
					for i := 0; has.colors && i < 4; i++ {
						if math.Abs(float64(got.Colors[4*corner+i]-want.Colors[4*same+i])) > byteOfSRGB {
							t.Errorf("frame %d, corner %d: the colour is %v, want %v", frame, corner, got.Colors[4*corner:][:4], want.Colors[4*same:][:4])
						}
					}
				}
				wantFacingNormals(t, got)
			}
		})
	}
}
