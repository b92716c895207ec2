package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

// topologyChecker compares each frame of a topology bake with the cache's nearest.
type topologyChecker struct {
	bake   *vat.Bake
	source *scene.Scene
	// showings has each pair of a stored and a true frame once, and shown that of each overall frame.
	showings, shown []*showing
}

// showing is one comparison of stored triangles with a frame of the cache.
type showing struct {
	stored        vat.TopologyFrame
	frame, number int // the first overall frame that has it, and the cache's

	position, normal tally
	reached, uvs     box
	colored          bool
	wrong            error
}

func storedTopology(ctx context.Context, bake *vat.Bake, options StoredOptions) (*Report, error) {
	source, err := loadSource(ctx, bake, options)
	if err != nil {
		return nil, err
	}
	report, err := Topology(ctx, bake, source, requestOf(&bake.Manifest), func(frames int) {
		if total := int64(bake.Topology.Vertices); options.Progress != nil {
			options.Progress(total*int64(frames)/int64(bake.Frames()), total)
		}
	})
	if report != nil {
		report.Scope = "checksums, source hashes, " + report.Scope
	}
	return report, err
}

// Topology checks the files of a topology bake against its loaded source and the user's
// request. Progress may be nil. The report tells whether it passed.
func Topology(ctx context.Context, bake *vat.Bake, source *scene.Scene, request *vat.Options, progress func(frames int)) (*Report, error) {
	if source.Cache == nil || source.Cache.Flow == scene.Scattered {
		return nil, fault.Check.Errorf("it is a topology bake, and its source is no cache with faces")
	}
	subject, err := NewSubject(source, &bake.Manifest)
	if err = cmp.Or(err, fault.Check.Wrap(checkOptions(&bake.Manifest, request))); err != nil {
		return nil, err
	}
	reader, err := bake.OpenTopology()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	c := &topologyChecker{bake: bake, source: source}
	c.pair(subject.Scene.Clips, reader.Frames)
	// Frames are decoded in their stored order, and compared a few at once.
	const mostHeld = 8
	for some := range slices.Chunk(c.showings, min(runtime.GOMAXPROCS(0), mostHeld)) {
		meshes := make([]*vat.TopologyMesh, len(some))
		for i := range some {
			if meshes[i], err = reader.Read(some[i].frame); err != nil {
				return nil, err
			}
		}
		if err := parallel.For(ctx, len(some), func(i int) error { return c.compare(some[i], meshes[i]) }); err != nil {
			return nil, err
		}
		if progress != nil {
			progress(some[len(some)-1].frame + 1)
		}
	}
	report := c.report()
	report.refute(c.checkClaims(report, request)...)
	return report, nil
}

// pair finds the cache's frame for each stored one, by the source's clips.
func (c *topologyChecker) pair(clips []scene.Clip, frames []vat.TopologyFrame) {
	type pair struct {
		vat.TopologyFrame
		number int
	}
	known, times := map[pair]*showing{}, c.source.Cache.Times
	for i, clip := range c.bake.Clips {
		clip.Start, clip.Duration = clips[i].Start, clips[i].Duration
		number := 0
		for frame := range clip.Frames {
			// Half way between two frames, the earlier is shown.
			time := frameTime(&clip, frame)
			for number+1 < len(times) && float64(times[number+1])-time < time-float64(times[number])-2*scene.FrameSlack(time) {
				number++
			}
			key := pair{frames[clip.FirstFrame+frame], number}
			if known[key] == nil {
				known[key] = &showing{stored: key.TopologyFrame, frame: clip.FirstFrame + frame, number: number, reached: emptyBox(), uvs: emptyBox()}
				c.showings = append(c.showings, known[key])
			}
			c.shown = append(c.shown, known[key])
		}
	}
}

func (c *topologyChecker) truth(s *showing) (*scene.FrameMesh, error) {
	return c.source.FrameMesh(s.number, c.bake.Options.RecomputeNormals)
}

func (c *topologyChecker) locate(frame, vertex int) Location {
	clip := &c.bake.Clips[clipAt(c.bake.Clips, frame)]
	return Location{Clip: clip.Name, Frame: frame - clip.FirstFrame, Vertex: vertex}
}

func (c *topologyChecker) compare(s *showing, got *vat.TopologyMesh) error {
	want, err := c.truth(s)
	if err != nil {
		return err
	}
	for v := range len(want.Positions) / 3 {
		s.reached.add(vecAt(want.Positions, 3, v))
	}
	for uv := range slices.Chunk(want.UVs, 2) {
		s.uvs.add(Vec{X: float64(uv[0]), Y: float64(uv[1])})
	}
	s.colored = want.Colors != nil
	wrong := sameTriangles(got, want)
	if wrong == nil {
		c.compareVertices(s, got, want)
		wrong = samePaint(c.bake.Topology, got, want)
	}
	if wrong != nil {
		at := c.locate(s.frame, 0)
		s.wrong = fmt.Errorf("clip %q, frame %d: %w", at.Clip, at.Frame, wrong)
	}
	return nil
}

func (c *topologyChecker) compareVertices(s *showing, got *vat.TopologyMesh, want *scene.FrameMesh) {
	textures := &c.bake.Textures
	step := PositionStep(textures.Position)
	for v := range got.Positions {
		truth, stored := vecAt(want.Positions, 3, v), vecOf(got.Positions[v])
		if err := stored.minus(truth).length(); s.position.add(err, step) {
			s.position.consider(observation{err, step, s.frame, v, truth, stored})
		}
		if textures.Normal == nil {
			continue
		}
		truth, stored = vecAt(want.Normals, 3, v), vecOf(got.Normals[v])
		stored = stored.times(1 / stored.length())
		allowed := directionStep(textures.Normal.Encoding, truth.Z, normalisingError) + 2*normalisingError
		if err := stored.minus(truth).length(); s.normal.add(err, allowed) {
			s.normal.consider(observation{err, allowed, s.frame, v, truth, stored})
		}
	}
}

func sameTriangles(got *vat.TopologyMesh, want *scene.FrameMesh) error {
	if 3*len(got.Positions) != len(want.Positions) || len(got.Indices) != len(want.Indices) {
		return fmt.Errorf("it has %d vertices and %d triangles, and the source %d and %d", len(got.Positions), len(got.Indices)/3, len(want.Positions)/3, len(want.Indices)/3)
	}
	for at := 0; at < len(got.Indices); at += 3 {
		if a, b := got.Indices[at:][:3], want.Indices[at:][:3]; !slices.Equal(a, b) {
			return fmt.Errorf("triangle %d has the vertices %v, and in the source %v", at/3, a, b)
		}
	}
	return nil
}

func (c *topologyChecker) report() *Report {
	var position, normal tally
	r := &Report{Scope: "the manifest, the mesh, and every frame's triangles and vertices against the source's"}
	var wrong []error
	for _, s := range c.showings {
		position.merge(&s.position)
		normal.merge(&s.normal)
		r.Total, wrong = r.Total+int64(s.stored.Vertices), append(wrong, s.wrong)
	}
	r.Checked, r.Failures = position.count, position.failures+normal.failures
	r.Passed, r.Share = r.Failures == 0, float64(r.Checked)/float64(r.Total)
	r.Position, r.Normal = position.summary("mm", toMillimetres, c.locate), normal.summary("degrees", chordToDegrees, c.locate)
	for _, clip := range c.bake.Clips {
		worst := 0.0
		for _, s := range c.shown[clip.FirstFrame:][:clip.Frames] {
			worst = max(worst, s.position.worst.err)
		}
		r.ClipWorstMM = append(r.ClipWorstMM, Number(toMillimetres(worst)))
	}
	r.refute(wrong...)
	return r
}

// checkClaims checks all that the bake says beside its texels.
func (c *topologyChecker) checkClaims(r *Report, request *vat.Options) (errs []error) {
	m, all := &c.bake.Manifest, emptyBox()
	for i := range m.Clips {
		clip, reached := &m.Clips[i], emptyBox()
		shown := c.shown[clip.FirstFrame:][:clip.Frames]
		for _, s := range shown {
			reached.merge(&s.reached)
		}
		if all.merge(&reached); math.IsInf(reached.low.X, 0) {
			reached = box{}
		}
		gap, err := c.gap(shown[0], shown[len(shown)-1])
		errs = append(errs, checkBounds(clip, &reached), err, checkLoop(clip, &clipTruth{gap: gap, gapSlack: ulp * reached.diagonal()}))
		if clip.ClipGame != nil {
			errs = append(errs, fmt.Errorf("clip %q has events or root motion, which a topology bake cannot", clip.Name))
		}
	}
	const defaultShare = 0.001
	limit, usual := m.Options.MaxError, defaultShare*cmp.Or(all.diagonal(), 1)
	if hasDefaultBudget(request) && !(math.Abs(limit-usual) <= ulp*usual) {
		errs = append(errs, fmt.Errorf("options.maxError is %.6g, and without a budget in the request it must be %.6g", limit, usual))
	}
	if worst := float64(slices.Max(r.ClipWorstMM)); limit > 0 && worst > toMillimetres(limit) {
		errs = append(errs, fmt.Errorf("options.maxError promises %.6g mm, and it is off by up to %.6g mm", toMillimetres(limit), worst))
	}
	if len(m.Options.CloseLoops)+len(m.Sockets)+len(m.Tint)+len(m.Switches) > 0 {
		errs = append(errs, errors.New("it has closed loops, sockets, tint or switches, which a topology bake cannot"))
	}
	for _, input := range c.source.Inputs {
		if !slices.ContainsFunc(m.Inputs, func(listed vat.Input) bool { return listed.SHA256 == input.SHA256 }) {
			errs = append(errs, fmt.Errorf("its source reads %q, which is not among its inputs", input.Path))
		}
	}
	return append(errs, checkRange(m, &all, 0), c.checkPaint(), c.checkMesh())
}

// gap returns how far apart two frames are, which is infinite if their triangles differ.
func (c *topologyChecker) gap(first, last *showing) (gap float64, _ error) {
	a, err := c.truth(first)
	b, lastErr := c.truth(last)
	if err = cmp.Or(err, lastErr); err != nil || len(a.Positions) != len(b.Positions) || !slices.Equal(a.Indices, b.Indices) {
		return math.Inf(1), err
	}
	for v := range len(a.Positions) / 3 {
		gap = max(gap, vecAt(a.Positions, 3, v).minus(vecAt(b.Positions, 3, v)).length())
	}
	return gap, nil
}
