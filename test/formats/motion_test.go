package formats

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/fbxtest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

type key = fbxtest.Key

// inEveryForm loads a file as text and as binary, in the oldest and the newest version.
func inEveryForm(t *testing.T, f *fbxtest.File, check func(t *testing.T, s *scene.Scene)) {
	for _, f.Version = range []int{7100, 7700} {
		forms := map[string][]byte{"text": f.Text(), "binary": f.Binary()}
		f.Order = binary.BigEndian
		forms["big-endian"], f.Order = f.Binary(), binary.LittleEndian
		for form, data := range forms {
			t.Run(fmt.Sprint(form, f.Version), func(t *testing.T) { check(t, load(t, gltftest.Write(t, t.TempDir(), "model.fbx", data))) })
		}
	}
}

// wantMotion compares the first part, an fbxtest triangle, with a transform at many times of a clip.
func wantMotion(t *testing.T, s *scene.Scene, clip int, want func(time float64) mgl64.Mat4) {
	t.Helper()
	for i := 0; i <= 48 && !t.Failed(); i++ {
		time := s.Clips[clip].Start + s.Clips[clip].Duration*float64(i)/48
		var corners cloud
		for axis := range 3 {
			corners = append(corners, mgl64.TransformCoordinate(mgl64.Ident3().Col(axis), want(time)))
		}
		for i, got := range poseOf(s, clip, time)[:3] {
			if !(got.Sub(corners[i]).Len() <= agreement*corners.diagonal()) {
				t.Errorf("corner %d at %g s: got %v, want %v", i, time, got, corners[i])
			}
		}
	}
}

func wantWarning(t *testing.T, s *scene.Scene, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(s.Warnings, "\n"), words) {
		t.Errorf("%q is not in %q", words, s.Warnings)
	}
}

func product(matrices ...mgl64.Mat4) mgl64.Mat4 {
	all := mgl64.Ident4()
	for _, m := range matrices {
		all = all.Mul4(m)
	}
	return all
}

func euler(order string, degrees ...float64) mgl64.Mat4 {
	turn := mgl64.Ident4()
	for _, axis := range order {
		turn = mgl64.HomogRotate3D(mgl64.DegToRad(degrees[axis-'X']), mgl64.Ident3().Col(int(axis-'X'))).Mul4(turn)
	}
	return turn
}

var move, grow = mgl64.Translate3D, mgl64.Scale3D

func TestFBXFullTransform(t *testing.T) {
	for number, order := range []string{"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"} {
		f := fbxtest.New()
		node, _ := f.Triangle("prop", f.Joint("base", nil).Set("GeometricTranslation", 9.0, 9.0, 9.0))
		node.Set("RotationOrder", number).Set("PreRotation", 10.0, 20.0, 30.0).Set("PostRotation", 40.0, 50.0, 60.0).
			Set("RotationOffset", 1.0, 0.0, 2.0).Set("RotationPivot", 0.0, 2.0, 1.0).Set("ScalingOffset", 1.0, 1.0, 0.0).Set("ScalingPivot", 2.0, 0.0, 1.0).
			Set("GeometricTranslation", 0.0, 1.0, 0.0).Set("GeometricRotation", 0.0, 30.0, 70.0).Set("GeometricScaling", 1.0, 2.0, 3.0)
		_, layer := f.Take("spin", 0, 1)
		f.Animate(layer, node, "Lcl Translation", nil, fbxtest.Line(0, 3))
		f.Animate(layer, node, "Lcl Rotation", fbxtest.Line(0, 1080), fbxtest.Line(20, -50), fbxtest.Line(30, 30))
		f.Animate(layer, node, "Lcl Scaling", fbxtest.Line(1, 2))
		t.Run(order, func(t *testing.T) {
			s := load(t, f.Save(t))
			wantMotion(t, s, 0, func(time float64) mgl64.Mat4 {
				return product(move(0, 3*time, 0), move(1, 0, 2), move(0, 2, 1), euler("XYZ", 10, 20, 30), euler(order, 1080*time, 20-70*time, 30),
					euler("XYZ", 40, 50, 60).Inv(), move(0, -2, -1), move(1, 1, 0), move(2, 0, 1), grow(1+time, 1, 1), move(-2, 0, -1),
					move(0, 1, 0), euler("XYZ", 0, 30, 70), grow(1, 2, 3))
			})
			if len(s.Nodes) != 2 || len(s.Warnings) > 0 {
				t.Errorf("%d nodes, and warnings %q", len(s.Nodes), s.Warnings)
			}
		})
	}
}

func TestFBXWholeTurnsSpin(t *testing.T) {
	for _, degrees := range []float64{200, 360, 720, 1080, -2160} {
		f := fbxtest.New()
		node, _ := f.Triangle("wheel", nil)
		_, layer := f.Take("spin", 0, 1)
		f.Animate(layer, node.Set("RotationPivot", 3.0, 0.0, 0.0), "Lcl Rotation", nil, nil, fbxtest.Line(0, degrees))
		wantMotion(t, load(t, f.Save(t)), 0, func(time float64) mgl64.Mat4 {
			return product(move(3, 0, 0), euler("Z", 0, 0, degrees*time), move(-3, 0, 0))
		})
	}
}

func TestFBXDefaultsComeFromTheTemplate(t *testing.T) {
	f := fbxtest.New()
	f.Definitions.Add("ObjectType", "Model").Add("PropertyTemplate", "FbxNode").Set("RotationActive", 0).Set("Lcl Scaling", 2.0, 2.0, 2.0)
	node, _ := f.Triangle("prop", nil)
	node.Set("PreRotation", 90.0, 0.0, 0.0).Set("RotationOrder", 5).Set("Lcl Rotation", 10.0, 20.0, 30.0)
	wantMotion(t, load(t, f.Save(t)), 0, func(float64) mgl64.Mat4 { return product(euler("XYZ", 10, 20, 30), grow(2, 2, 2)) })
}

func TestFBXUnitsAndAxes(t *testing.T) {
	for name, c := range map[string]struct {
		centimetres float64
		axes        [6]int // right, up and front, each with its sign
		want        mgl64.Mat4
	}{
		"Maya":        {1, [6]int{0, 1, 1, 1, 2, 1}, grow(0.01, 0.01, 0.01)},
		"3ds Max":     {2.54, [6]int{0, 1, 2, 1, 1, -1}, product(grow(0.0254, 0.0254, 0.0254), euler("X", -90))},
		"left-handed": {100, [6]int{0, 1, 1, 1, 2, -1}, grow(1, 1, -1)},
	} {
		t.Run(name, func(t *testing.T) {
			f := fbxtest.New()
			f.Settings.Set("UnitScaleFactor", c.centimetres)
			for i, axis := range []string{"CoordAxis", "UpAxis", "FrontAxis"} {
				f.Settings.Set(axis, c.axes[2*i]).Set(axis+"Sign", c.axes[2*i+1])
			}
			joint := f.Joint("arm", nil).Set("Lcl Rotation", 0.0, 30.0, 0.0)
			_, layer := f.Take("lift", 0, 1)
			f.Animate(layer, joint, "Lcl Translation", nil, nil, fbxtest.Line(0, 5))
			_, geometry := f.Triangle("skinned", nil)
			f.Triangle("rigid", joint)
			f.Cluster(f.Object("Deformer", "", "Skin", geometry), joint, mgl64.Ident4(), []int32{0, 1, 2}, []float64{1, 1, 1})
			s := load(t, f.Save(t))
			wantSame(t, "rigid and skinned", poseOf(s, 0, 0.5)[:3], poseOf(s, 0, 0.5)[3:], agreement)
			s.Parts = s.Parts[1:]
			wantMotion(t, s, 0, func(time float64) mgl64.Mat4 { return product(c.want, move(0, 0, 5*time), euler("Y", 0, 30)) })
		})
	}
}

// arm has a triangle under a joint whose scale goes from 1 to some other, if it has a take.
func arm(mode int, to ...float64) *fbxtest.File {
	f := fbxtest.New()
	shoulder := f.Joint("shoulder", nil).Set("Lcl Rotation", 0.0, 20.0, 0.0)
	f.Triangle("hand", f.Joint("elbow", shoulder).Set("InheritType", mode).Set("Lcl Translation", 1.0, 2.0, 0.0).
		Set("Lcl Rotation", 0.0, 0.0, 40.0).Set("Lcl Scaling", 1.0, 1.5, 1.0))
	if to != nil {
		_, layer := f.Take("stretch", 0, 1)
		f.Animate(layer, shoulder, "Lcl Scaling", fbxtest.Line(1, to[0]), fbxtest.Line(1, to[1]), fbxtest.Line(1, to[2]))
	}
	return f
}

func TestFBXScaleInheritance(t *testing.T) {
	for mode, name := range []string{"RrSs", "RSrs", "Rrs"} {
		for _, to := range [][]float64{{3, 3, 3}, {2, 0.5, 4}, {0, 1, 1}} {
			t.Run(fmt.Sprint(name, to), func(t *testing.T) {
				want := func(time float64) mgl64.Mat4 {
					scale, turn := grow(1+(to[0]-1)*time, 1+(to[1]-1)*time, 1+(to[2]-1)*time), euler("Z", 0, 0, 40)
					between := [...]mgl64.Mat4{turn.Mul4(scale), scale.Mul4(turn), turn}[mode]
					return product(euler("Y", 0, 20), move(mgl64.TransformCoordinate(mgl64.Vec3{1, 2, 0}, scale).Elem()), between, grow(1, 1.5, 1))
				}
				clip := arm(mode, to...).Save(t)
				for _, s := range []*scene.Scene{load(t, clip), load(t, arm(mode).Save(t), clip)} {
					wantMotion(t, s, 0, want)
					if helped := len(s.Nodes) > 3; helped != (name != "RSrs" && to[0] != to[1]) || len(s.Warnings) > 0 {
						t.Errorf("%d nodes, and warnings %q", len(s.Nodes), s.Warnings)
					}
				}
			})
		}
	}
}

func TestFBXCurves(t *testing.T) {
	hermite := func(from, out, to, in, u float64) float64 {
		return (2*u*u*u-3*u*u+1)*from + (u*u*u-2*u*u+u)*out + (3*u*u-2*u*u*u)*to + (u*u*u-u*u)*in
	}
	// threeKeys passes through 0, 1 and 4 with these slopes.
	threeKeys := func(first, in, out, last float64) func(float64) float64 {
		return func(x float64) float64 {
			if x < 1 {
				return hermite(0, first, 1, in, x)
			}
			return hermite(1, out, 4, last, x-1)
		}
	}
	styled := func(flags int32, data ...float32) []key {
		keys := fbxtest.Line(0, 1, 4)
		for i := range keys {
			keys[i].Flags = flags
			copy(keys[i].Data[:], data)
		}
		return keys
	}
	weighted := func(x float64) float64 {
		for u := 0.0; ; u += 1e-5 {
			if p := mgl64.CubicBezierCurve2D(min(u, 1), mgl64.Vec2{}, mgl64.Vec2{1.6, 1.6 * 3}, mgl64.Vec2{1.8, 1 + 0.2*2}, mgl64.Vec2{2, 1}); p[0] >= x {
				return p[1]
			}
		}
	}
	ramp := []key{{Time: 0.7, Value: 1}, {Time: 1.01, Value: 2}}
	cycles := func(x float64) float64 { return (x - 0.7) / 0.31 }
	for name, c := range map[string]struct {
		keys   []key
		beyond byte
		want   func(x float64) float64
	}{
		"linear":        {fbxtest.Line(0, 1, 4), 0, threeKeys(1, 1, 3, 3)},
		"constant":      {styled(fbxtest.Constant), 0, func(x float64) float64 { return math.Floor(x) * math.Floor(x) }},
		"constant next": {styled(fbxtest.ConstantNext), 0, func(x float64) float64 { return math.Ceil(x) * math.Ceil(x) }},
		"step on a frame that float32 rounds up": {
			[]key{{Flags: fbxtest.Constant}, {Time: 1.0 / 3, Value: 2}}, 0, func(x float64) float64 { return 2 * math.Floor(min(3*x, 1)) },
		},
		"cubic":     {styled(fbxtest.Cubic, 5, -2), 0, threeKeys(5, -2, 5, -2)},
		"automatic": {styled(fbxtest.Automatic), 0, threeKeys(1, 2, 2, 3)},
		"clamped":   {styled(fbxtest.Clamped), 0, threeKeys(0, 2, 2, 0)},
		"TCB":       {styled(fbxtest.TCB, 0.5), 0, threeKeys(0.5, 1, 1, 1.5)},
		"weighted":  {[]key{{Flags: fbxtest.Weighted, Data: [4]float32{3, -2, fbxtest.Weights(0.8, 0.1)}}, {Time: 2, Value: 1}}, 0, weighted},
		"held":      {ramp, 'C', func(x float64) float64 { return 1 + min(max(cycles(x), 0), 1) }},
		"sloping":   {ramp, 'K', func(x float64) float64 { return 1 + cycles(x) }},
		"climbing":  {ramp, 'A', func(x float64) float64 { return 1 + cycles(x) }},
		"repeated":  {ramp, 'R', func(x float64) float64 { return 1 + cycles(x) - math.Floor(cycles(x)) }},
		"mirrored":  {ramp, 'M', func(x float64) float64 { return 1 + math.Abs(math.Remainder(cycles(x), 2)) }},
	} {
		t.Run(name, func(t *testing.T) {
			f := fbxtest.New()
			node, _ := f.Triangle("prop", nil)
			_, layer := f.Take("slide", 0, 2)
			curve := f.Animate(layer, node, "Lcl Translation", c.keys)
			for _, side := range []string{"Pre-Extrapolation", "Post-Extrapolation"} {
				curve.Add(side).With("Type", int(c.beyond)).With("Repetition", -1)
			}
			inEveryForm(t, f, func(t *testing.T, s *scene.Scene) {
				wantMotion(t, s, 0, func(time float64) mgl64.Mat4 { return move(c.want(time), 0, 0) })
			})
		})
	}
}

func TestFBXBlendShapes(t *testing.T) {
	f := fbxtest.New()
	_, geometry := f.Triangle("face", nil)
	_, layer := f.Take("smile", 0, 1)
	f.Animate(layer, f.Slider(geometry, []float64{100, 25}, []float64{0, 0, 4}, []float64{0, 2, 0}), "DeformPercent", fbxtest.Line(-50, 150))
	f.Slider(geometry, []float64{100}, []float64{2, 0, 0}).With("DeformPercent", 50.0)
	geometry.Add("Shape", "old").With("Indexes", []int32{1}).With("Vertices", []float64{0, 1, 0})
	f.Animate(layer, geometry, "old", fbxtest.Line(0, 100))
	inEveryForm(t, f, func(t *testing.T, s *scene.Scene) {
		for percent, first := range map[float64]mgl64.Vec3{-50: {2, -4, 0}, 0: {2, 0, 0}, 25: {2, 2, 0}, 62.5: {2, 1, 2}, 100: {2, 0, 4}, 137.5: {2, -1, 6}} {
			time := (percent + 50) / 200
			wantSame(t, fmt.Sprint(percent), poseOf(s, 0, time), cloud{first, {0, 1 + time, 0}, {0, 0, 1}}, agreement)
		}
	})
}

func TestFBXSkins(t *testing.T) {
	f := fbxtest.New()
	node, geometry := f.Triangle("body", nil)
	node.Set("Lcl Translation", 0.0, 0.0, 7.0).Set("GeometricScaling", 2.0, 2.0, 2.0)
	skin := f.Object("Deformer", "", "Skin", geometry)
	for j := range 6 { // point 0 follows all six, point 1 the last, and point 2 none
		joint := f.Joint(fmt.Sprint("joint", j), nil).Set("Lcl Translation", float64(j), 5.0, 0.0)
		f.Cluster(skin, joint, move(0, 5, 0), []int32{0, 1}, []float64{0.5, float64(j / 5)})
	}
	inEveryForm(t, f, func(t *testing.T, s *scene.Scene) {
		wantSame(t, "pose", poseOf(s, 0, 0), cloud{{4.5, 0, 0}, {5, 2, 0}, {0, 0, 9}}, agreement)
	})
}

func TestFBXTakes(t *testing.T) {
	clipsOf := func(f *fbxtest.File) (clips []string) {
		for _, c := range load(t, gltftest.Write(t, t.TempDir(), "Slow Walk.FBX", f.Binary())).Clips {
			clips = append(clips, fmt.Sprintf("%s %g+%g at %.4g", c.Name, c.Start, c.Duration, c.KeyRate))
		}
		return clips
	}
	for want, change := range map[string]func(f *fbxtest.File, add func(name string, start, stop float64)){
		"Slow Walk 0.5+1 at 24": func(_ *fbxtest.File, add func(string, float64, float64)) { add("Take 001", 0.5, 1.5) },
		"Slow Walk 0+2 at 29.97": func(f *fbxtest.File, add func(string, float64, float64)) {
			f.Settings.Set("TimeMode", 9)
			f.Take("Take 001", 0, 9) // Mixamo leaves it empty
			add("mixamo.com", 0, 0)
		},
		`Take 001 -1+4 at 12, a "b"::c 1+1 at 12, still 3+1 at 12`: func(f *fbxtest.File, add func(string, float64, float64)) {
			f.Settings.Set("TimeMode", 14).Set("CustomFrameRate", 12.0)
			add("Take 001", -1, 3)
			add(`a "b"::c`, 1, 2)
			f.Take("still", 3, 4)
		},
		"new 1+1 at 24": func(f *fbxtest.File, add func(string, float64, float64)) {
			f.Version, f.Ticks = 7700, 141120000
			f.Header.Child("OtherFlags").With("TCDefinition", 0)
			add("new", 1, 2)
		},
	} {
		f := fbxtest.New()
		node, _ := f.Triangle("prop", nil)
		change(f, func(name string, start, stop float64) {
			_, layer := f.Take(name, start, stop)
			f.Animate(layer, node, "Lcl Translation", fbxtest.Line(0, 1, 4))
		})
		if got := strings.Join(clipsOf(f), ", "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFBXFromAssimp(t *testing.T) {
	f := fbxtest.New()
	f.Header.With("Creator", "Open Asset Import Library (Assimp) 5.2.0")
	node, _ := f.Triangle("prop", nil)
	_, layer := f.Take("turn", 0, 1)
	f.Animate(layer, node, "Lcl Rotation", []key{{Value: 170}, {Time: 1500, Value: -160}}) // milliseconds, and the short way round
	s := load(t, f.Save(t))
	wantMotion(t, s, 0, func(time float64) mgl64.Mat4 { return euler("X", 170+20*time) })
	if s.Clips[0].Duration != 1.5 {
		t.Errorf("it takes %g s", s.Clips[0].Duration)
	}
}

func TestFBXSkeletonGivesClipsToGLTF(t *testing.T) {
	model := gltftest.New()
	model.Node(gltftest.Object{"name": "hip", "children": []int{1}})
	model.Draw(gltftest.Object{"name": "knee"}, gltftest.Object{"attributes": gltftest.Object{"POSITION": model.Positions(1, 0, 0, 0, 1, 0, 0, 0, 1)}})
	f := fbxtest.New()
	f.Settings.Set("UnitScaleFactor", 1.0)
	hip := f.Joint("hip", nil)
	f.Joint("knee", hip).Set("Lcl Rotation", 0.0, 0.0, 30.0) // posed, but without a curve
	_, layer := f.Take("mixamo.com", 0, 1)
	f.Animate(layer, hip, "Lcl Translation", fbxtest.Line(0, 200))
	identity := mgl64.Ident4()
	pose := f.Object("Pose", "", "BindPose", nil)
	for _, joint := range f.Objects.Children[:2] {
		pose.Add("PoseNode").With("Node", joint.Values[0]).With("Matrix", identity[:])
	}
	s := load(t, model.Save(t), gltftest.Write(t, t.TempDir(), "walk.fbx", f.Text()))
	wantMotion(t, s, 0, func(time float64) mgl64.Mat4 { return product(move(2*time, 0, 0), euler("Z", 0, 0, 30)) })
	if s.Clips[0].Name != "walk" || len(s.Warnings) > 0 {
		t.Errorf("clip %q, and warnings %q", s.Clips[0].Name, s.Warnings)
	}
}

func TestFBXWarnsByName(t *testing.T) {
	animate := func(property string, keys ...key) func(*fbxtest.File) {
		return func(f *fbxtest.File) {
			f.Animate(f.Find("AnimationLayer", ""), f.Find("Model", "Mesh"), property, keys)
		}
	}
	for words, change := range map[string]func(f *fbxtest.File){
		`Aim "gaze": constraints`: func(f *fbxtest.File) { f.Object("Constraint", "gaze", "Aim", nil) },
		`NurbsSurface "sail": NURBS`: func(f *fbxtest.File) {
			f.Object("Geometry", "", "NurbsSurface", f.Object("Model", "sail", "NurbsSurface", nil))
		},
		`"body": vertex caches`:        func(f *fbxtest.File) { f.Object("Deformer", "", "VertexCacheDeformer", f.Find("Geometry", "Mesh")) },
		`"levels": all levels`:         func(f *fbxtest.File) { f.Object("Model", "levels", "LodGroup", nil) },
		`"body": hidden meshes`:        func(f *fbxtest.File) { f.Find("Model", "Mesh").Set("Visibility", 0.0) },
		`"body": its dual-quaternion`:  func(f *fbxtest.File) { f.Find("Deformer", "Skin").With("SkinningType", "DualQuaternion") },
		`"body": it has several skins`: func(f *fbxtest.File) { f.Object("Deformer", "", "Skin", f.Find("Geometry", "Mesh")) },
		`"body": animated visibility`:  animate("Visibility", fbxtest.Line(1, 0)...),
		`"body": Euler angles flip`:    animate("Lcl Rotation", key{Value: 179}, key{Time: 1.0 / 24, Value: -179}),
		`1 loose edges`:                func(f *fbxtest.File) { f.Mesh("wire", nil, make([]float64, 6), []int32{0, 1}) },
		`its keys lie from 0 to 1 s`: func(f *fbxtest.File) {
			f.Find("AnimationStack", "").Set("LocalStart", int64(5*f.Ticks)).Set("LocalStop", int64(6*f.Ticks))
		},
		`layer "tweaks" is skipped`: func(f *fbxtest.File) {
			f.Animate(f.Object("AnimationLayer", "tweaks", "", f.Find("AnimationStack", "")), f.Find("Model", "Mesh"), "Lcl Rotation", fbxtest.Line(0, 1))
		},
	} {
		f := fbxtest.Rig()
		f.Object("AnimationLayer", "empty", "", f.Find("AnimationStack", ""))
		change(f)
		s := load(t, f.Save(t))
		if wantWarning(t, s, words); len(slices.Compact(s.Warnings)) != 1 {
			t.Errorf("got %q", s.Warnings)
		}
	}
}
