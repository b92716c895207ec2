package scene

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/sequence"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/fault"
)

// usualRate is that of frames whose files tell no times, unless Options.SourceFPS is set.
const usualRate = 24

var numberInName = regexp.MustCompile(`[._ -]*(#+|%\d*d|\*)[._ -]*`)

// NameOf returns a file's name without its extension, or a sequence's without its number too.
func NameOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if IsSequence(path) {
		return cmp.Or(strings.Trim(numberInName.ReplaceAllString(name, "_"), "_"), "frames")
	}
	return name
}

// IsSequence reports whether a path is the pattern of numbered files.
func IsSequence(path string) bool { return sequence.IsPattern(path) }

// checkCache refuses options that need a cache where there is none, and the other way round.
func (o *Options) checkCache(path string) error {
	cached := o.Cache != "" || IsCache(path)
	for _, option := range []struct {
		name         string
		set, ofCache bool
	}{
		{"up", o.Up != "", true}, {"scale", o.Scale != 0, true}, {"sourceFps", o.SourceFPS != 0, true},
		{"animations", o.Animations != nil, false}, {"sockets", o.Sockets != nil, false}, {"rootMotion", o.RootMotion != "", false},
	} {
		if option.set && option.ofCache && !cached {
			return &fault.Error{Kind: fault.Input, Field: option.name, Err: fmt.Errorf("%s: ‹%s› is for caches and sequences, and a model tells its own axes, units and times; leave it out", source.Printable(path), option.name)}
		} else if option.set && !option.ofCache && cached {
			return &fault.Error{Kind: fault.Input, Field: option.name, Err: fmt.Errorf("%s: ‹%s› needs nodes that move, and a cache has only points; leave it out", source.Printable(path), option.name)}
		}
	}
	return nil
}

// space returns what takes a cache's points to Y up and the scene's units.
func (o *Options) space() affine {
	size := cmp.Or(o.Scale, 1)
	if o.Up == "z" {
		return affine{{size, 0, 0}, {0, 0, -size}, {0, size, 0}}
	}
	return affine{{size, 0, 0}, {0, size, 0}, {0, 0, size}}
}

// openStream opens a cache, reads all of it once, and lists it among the inputs.
func openStream(ctx context.Context, d *source.Disk, path string, space affine) (*stream, error) {
	first := len(d.Inputs) == 0
	cache, err := openCache(ctx, d, path)
	if err != nil {
		return nil, err
	}
	s := &stream{Cache: cache, path: path, space: space}
	if err = s.scan(ctx); err == nil {
		err = s.digest(ctx, d, first)
	}
	return s, cmp.Or(ctx.Err(), fault.Input.Wrap(err))
}

// times returns those of a stream's frames.
func (l *loader) times(s *stream) []float32 {
	times, rate := make([]float32, s.Frames), cmp.Or(l.options.SourceFPS, usualRate)
	if s.Times == nil && l.options.SourceFPS == 0 && s.Frames > 1 {
		l.Warnf("%s tells no frame rate, so it plays at %d a second; say its own with ‹sourceFps›", filepath.Base(s.path), usualRate)
	}
	for i := range times {
		number := float64(s.FirstNumber + i)
		if s.Step != 0 {
			number = s.Start + float64(i)*s.Step
		}
		if times[i] = float32(number / rate); s.Times != nil && l.options.SourceFPS == 0 {
			times[i] = float32(s.Times[i])
		}
		if i > 0 && !(times[i] > times[i-1]) || overflows(float64(times[i])) {
			l.Failf("%s: its time, %g s, cannot be told from the frame before; give the rate with ‹sourceFps›", s.describe(i), times[i])
		}
	}
	return times
}

// playCache makes a cache the scene's one clip. Its channel only tells when the frames are.
func (l *loader) playCache(c *Cache) {
	c.Flow, c.Moves, c.Times, l.scene.Cache = c.stream.flow, c.stream.moves, l.times(c.stream), c
	l.Warnings = append(l.Warnings, c.stream.Warnings...)
	clip := Clip{Name: cmp.Or(strings.TrimSpace(source.Printable(NameOf(c.stream.path))), "cache")}
	clip.Input = slices.IndexFunc(l.Disk.Inputs, func(input source.Input) bool { return input.Path == filepath.Clean(c.stream.Files[0]) })
	clip.Channels = []Channel{{Path: Translation, Interpolation: Linear, Times: c.Times, Width: 3, Values: make([]float32, 3*len(c.Times))}}
	if l.Err == nil {
		clip.setTiming([][]float32{c.Times})
	}
	if l.options.SourceFPS > 0 && clip.Duration > 0 {
		clip.KeyRate = l.options.SourceFPS / cmp.Or(c.stream.Step, 1)
	}
	l.scene.Clips = []Clip{clip}
}

// loadCache loads a model that is itself a cache.
func loadCache(ctx context.Context, d *source.Disk, path string, opts Options) *loader {
	l := &loader{input: &input{File: d.File(ctx, path)}, options: opts, scene: &Scene{}, geometries: map[geometryKey]*Geometry{}}
	space := opts.space()
	if opts.Cache != "" { // which is what the options describe
		space = identity
	}
	s, err := openStream(ctx, d, path, space)
	if l.Err = err; err != nil {
		return l
	}
	if l.scene.looks = s.Looks; s.flow != Deforming {
		l.playCache(&Cache{stream: s})
		return l
	}
	m := readCacheModel(l.File, s, opts.RecomputeNormals)
	l.input = m.input
	l.Run(l.readNodes, l.readParts, l.checkSpare, func() { m.attach(l) }, l.readMaterials, l.markNodes, l.markParts)
	return l
}
