package rig

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// Bake is the run.Mode of one fit. It is checked from its files.
type Bake struct {
	*mesh.Bake
	fit *Fit
}

// Bake measures what the pipeline needs to store the fit.
func (f *Fit) Bake(ctx context.Context, meter mesh.Meter) (*Bake, error) {
	extent := f.extent()
	motion, err := meter.Motion(ctx, f.Draft, extent)
	meter.Model = f.rig.Model
	mode := &mesh.Mode{Kind: vat.KindRig, Range: func(pose.Ranges) vat.Bounds { return vat.Bounds{} }, Mesh: f.playbackMesh}
	return &Bake{&mesh.Bake{Meter: meter, Mode: mode, Motion: motion}, f}, err
}

func (f *Fit) playbackMesh(*pose.Model, vat.Layout) (*scene.Pose, [][]float32) {
	posed, table := *f.rig.mesh, &f.Draft.Rig.Table
	posed.Positions = f.snappedPositions()
	lookups := make([]float32, 0, 2*len(f.rig.recordOf))
	for _, at := range f.rig.recordOf {
		lookups = append(lookups, float32((table.Vertices+at)%table.Width), float32((table.Vertices+at)/table.Width))
	}
	return &posed, [][]float32{lookups}
}

// Tiles implements run.Mode.
func (b *Bake) Tiles(m *vat.Manifest, write run.WriteFile) (tile.Source, error) {
	if err := b.WriteTracks(m, write); err != nil {
		return nil, err
	}
	sources, _ := b.fit.sources()
	return b.fit.rig.kernels.tiles(m, slices.Concat(b.fit.frames...), sources, b.fit.gauge)
}

// Checker implements run.Mode.
func (b *Bake) Checker(context.Context, *vat.Manifest) (run.Checker, error) { return nil, nil }

// Table implements run.Tabled.
func (b *Bake) Table() []float32 { return b.fit.table() }

// CheckFiles implements run.Tabled.
func (b *Bake) CheckFiles(ctx context.Context, staged *vat.Bake, request *vat.Options, progress func(frames int)) (*verify.Report, error) {
	return verify.Rig(ctx, staged, b.Source, request, progress)
}

// extent bounds each clip by its joints' boxes, and tells which entries ever mirror.
func (f *Fit) extent() *pose.Extent {
	r := f.rig
	found := &pose.Extent{Upright: make([]bool, len(r.jointOf)), Mirrored: make([]bool, len(r.jointOf))}
	sides := make([][2]bool, len(r.joints))
	for _, moments := range r.moments {
		reached := emptyBox()
		for i := range moments {
			for j := range r.joints {
				if !r.joints[j].bare {
					r.addJoint(&reached, j, moments[i].sample, moments[min(i+1, len(moments)-1)].sample, &sides[j])
				}
			}
		}
		margin := f.Draft.Rig.MaxError
		found.Clips = append(found.Clips, vat.Bounds{
			Min: outward(reached.low.Add(r.kernels.origin()), -margin), Max: outward(reached.high.Add(r.kernels.origin()), margin),
		})
	}
	for entry, j := range r.jointOf {
		if j >= 0 {
			found.Upright[entry], found.Mirrored[entry] = sides[j][0], sides[j][1]
		}
		if fold, rigid := r.folds[entry]; rigid && fold.Det() < 0 {
			found.Upright[entry], found.Mirrored[entry] = found.Mirrored[entry], found.Upright[entry]
		}
	}
	return found
}

// outward moves a corner by at least margin, to numbers with few digits.
func outward(corner vec, margin float64) vec {
	scale := math.Pow(10, -math.Floor(math.Log10(math.Abs(margin))))
	for axis, v := range corner {
		corner[axis] = math.Round((v+1.5*margin)*scale) / scale
	}
	return corner
}

// addJoint adds a joint's box, with what morphs add to it and what it swings out on
// the way to the next sample.
func (r *Search) addJoint(reached *box, j int, sample, next []float32, sides *[2]bool) {
	joint, own, after := &r.joints[j], sample[jointFloats*j:], next[jointFloats*j:]
	linear := linearOf(own)
	gain, pulled := largestStretch(linear), 0.0
	for _, pull := range r.unrounded.pulls[r.unrounded.joints[j].FirstPull:r.unrounded.joints[j].EndPull] {
		pulled += float64(pull.Reach) * math.Abs(float64(sample[jointFloats*len(r.joints)+int(pull.Slot)]))
	}
	cosine := math.Abs(float64(own[0]*after[0] + own[1]*after[1] + own[2]*after[2] + own[3]*after[3]))
	more := gain * (pulled + 2*(1-min(cosine, 1))*(joint.half.Len()+pulled))
	half, place := linear.Mul3(joint.axes).Abs().Mul3x1(joint.half).Add(vec{more, more, more}), vecAt(own[placeAt:], 3, 0)
	reached.add(place.Sub(half))
	reached.add(place.Add(half))
	const flatness = 1e-4
	volume, noise := linear.Det(), flatness*gain*gain*gain
	sides[0], sides[1] = sides[0] || volume > noise, sides[1] || volume < -noise
}

// linearOf returns a joint's rotation times its stretch.
func linearOf(joint []float32) mgl64.Mat3 {
	x, y, z := columnsOf((*jointSample)(joint), true)
	wide := func(v triple) vec { return vec{float64(v.x), float64(v.y), float64(v.z)} }
	return mgl64.Mat3FromCols(wide(x), wide(y), wide(z))
}
