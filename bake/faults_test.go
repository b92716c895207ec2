package bake

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

// plantFault makes a plan compile one kernel with a piece of its source replaced.
func plantFault(t *testing.T, plan *Plan, kernel, right, wrong string) {
	plan.hooks.Edit = func(name, source string) string {
		if name != kernel {
			return source
		}
		if !strings.Contains(source, right) {
			t.Errorf("%s.wgsl no longer has %q", kernel, right)
		}
		return strings.Replace(source, right, wrong, 1)
	}
}

func TestPlantedFaultsAreCaughtAndLocated(t *testing.T) {
	const store = "store_position(cell, transform_point(skin, surface.position) - v.rest);"
	position := func(r *verify.Report) *verify.Errors { return r.Position }
	for name, c := range map[string]struct {
		options              vat.Options
		kernel, right, wrong string
		errors               func(*verify.Report) *verify.Errors
		at                   *verify.Location // where the fault is confined to one place
	}{
		"swapped joints": {kernel: "skin", right: "counts.entries + v.joints;", wrong: "counts.entries + v.joints.yxzw;", errors: position},
		"transposed matrix": {
			kernel: "pose", right: "palette[frame * counts.entries + entry] = world;", errors: position,
			wrong: `world = Affine(vec4(world.x.x, world.y.x, world.z.x, world.x.w),
				vec4(world.x.y, world.y.y, world.z.y, world.y.w), vec4(world.x.z, world.y.z, world.z.z, world.z.w));
				palette[frame * counts.entries + entry] = world;`,
		},
		"frame off by one": {kernel: "keys", right: "frames[id.y]", wrong: "frames[max(id.y, 1u) - 1u]", errors: position},
		"one wrong vertex": {
			kernel: "skin", right: store, errors: position, at: &verify.Location{Clip: "bend", Frame: 7, Vertex: 123},
			wrong: strings.Replace(store, ");", " + select(0.0, 0.004, all(cell == vec2(123u, 7u))));", 1),
		},
		"one NaN": {
			options: vat.Options{Position: vat.F32},
			kernel:  "skin", right: store, errors: position, at: &verify.Location{Clip: "bend", Frame: 30, Vertex: 200},
			wrong: strings.Replace(store, ");", " + bitcast<f32>(select(0u, 0x7fc00000u, all(cell == vec2(200u, 30u)))));", 1),
		},
		"normals not turned": {
			kernel: "skin", right: "transform_cofactor(skin, surface.normal, TRACE * v.normal)", wrong: "surface.normal",
			errors: func(r *verify.Report) *verify.Errors { return r.Normal },
		},
		"tangents flipped": {
			options: vat.Options{Tangents: new(true)}, kernel: "skin", right: "v.tangent), false)", wrong: "v.tangent), true)",
			errors: func(r *verify.Report) *verify.Errors { return r.Tangent },
		},
		"wrong spare": {
			options: vat.Options{Normal: vat.Oct8, Spare: "_AO"}, kernel: "skin", right: "vec3(v.spare)", wrong: "vec3(v.spare * 0.99)",
			errors: func(r *verify.Report) *verify.Errors { return r.Spare },
		},
		"bounds too small": {
			kernel: "range", right: "run.clip, low, high)", wrong: "run.clip, low, high - 0.01)",
			errors: func(r *verify.Report) *verify.Errors { return r.Bounds },
		},
		"a rig's stretch transposed": {
			options: vat.Options{Mode: vat.KindRig}, kernel: "rig_split", right: "* rotation_of(q);", wrong: "* transpose(rotation_of(q));", errors: position,
		},
		"a rig's levels halved": {
			options: vat.Options{Mode: vat.KindRig}, kernel: "rig_pack", right: "vec4<u32>(levels)", wrong: "vec4<u32>(levels * 0.5)", errors: position,
		},
		"bone rows swapped": {
			options: vat.Options{Mode: vat.KindBone}, kernel: "bone", right: "row_bits(m.x.xyz,", wrong: "row_bits(m.y.xyz,", errors: position,
		},
	} {
		t.Run(name, func(t *testing.T) {
			device, plan := gputest.Device(t), planFor(t, ballModel().Save(t), c.options)
			bakePlan(t, device, plan)
			before := folderContents(t, plan.job.Dir)

			plantFault(t, plan, c.kernel, c.right, c.wrong)
			report, err := plan.Bake(t.Context(), device, Workgroups{})
			if err == nil || fault.KindOf(err) != fault.Check {
				t.Fatalf("got %v, want a failed check", err)
			}
			found := c.errors(report.Verify)
			if report.Verify.Passed || found.Failures == 0 || !strings.Contains(err.Error(), found.String()) {
				t.Errorf("the fault is not located: %v\n%+v", err, found)
			}
			if c.at != nil && (found.Location != *c.at || found.Failures != 1) {
				t.Errorf("%d failures, the worst at %v; want one at %v", found.Failures, found.Location, c.at)
			}
			if _, err := json.Marshal(report); err != nil {
				t.Errorf("the report has no JSON form: %v", err)
			}
			if !maps.Equal(before, folderContents(t, plan.job.Dir)) {
				t.Error("the failed bake changed the folder")
			}
		})
	}
}

func TestTheDefaultCheckCoversALargeBake(t *testing.T) {
	for axis, place := range map[string]string{"one vertex of a frame of each tile": "v.spare == 1.0 && frame == 777u"} {
		t.Run(axis, func(t *testing.T) {
			// Two clips of 10,001 frames are 4 million vertex-frames.
			file := ballModel()
			file.Add("animations", file.Get("animations/0"))
			plan := planFor(t, file.Save(t), vat.Options{FPS: 10_000, Normal: vat.Oct8, Spare: "_AO", Compress: "none"})
			plan.job.Verify = verify.Auto
			plantFault(t, plan, "skin", "- v.rest);", "- v.rest + select(0.0, 0.01, "+place+"));")
			report, err := plan.Bake(t.Context(), gputest.Device(t), Workgroups{})
			if err == nil || report.Verify.Share != 1 {
				t.Fatalf("got %v after checking %+v", err, report.Verify)
			}
		})
	}
}
