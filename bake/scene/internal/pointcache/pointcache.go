// Package pointcache reads PC2 and MDD files, which hold only the positions of points.
package pointcache

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

const pointBytes = 12

// layout says where a file's frames lie, end to end.
type layout struct {
	order          binary.ByteOrder
	start          int64
	frames, points int
}

func (l layout) end() int64 { return l.start + int64(l.frames)*int64(l.points)*pointBytes }

// open makes a cache of a file whose header has been understood.
func open(file source.CacheFile, readHeader func(*io.SectionReader, *source.Cache) (layout, error)) (*source.Cache, error) {
	cache := &source.Cache{Files: []string{file.Path}}
	var l layout
	err := file.Use(func(r *io.SectionReader) (err error) {
		if l, err = readHeader(r, cache); err != nil {
			return err
		}
		if r.Size() < l.end() {
			held := (r.Size() - l.start) / (int64(l.points) * pointBytes)
			return source.Truncated("it ends in frame %d, and holds %d of its %d frames", int64(cache.FirstNumber)+held, held, l.frames)
		}
		if extra := r.Size() - l.end(); extra > 0 {
			cache.Warnings = append(cache.Warnings, fmt.Sprintf("%d bytes follow the %d frames that its header counts, and are left out", extra, l.frames))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, warning := range cache.Warnings {
		cache.Warnings[i] = source.Printable(file.Path) + ": " + warning
	}
	cache.Frames = l.frames
	first := cache.FirstNumber
	cache.Read = func(frame int) ([]source.Object, error) {
		if l.points == 0 {
			return nil, nil
		}
		positions := make([]float32, 3*l.points)
		err := file.At(first + frame).Use(func(r *io.SectionReader) error {
			return source.ReadAt(r, source.Memory(positions), l.start+int64(frame)*int64(l.points)*pointBytes)
		})
		if err != nil {
			return nil, err
		}
		source.ToHostOrder(positions, l.order)
		return []source.Object{{Positions: positions}}, nil
	}
	return cache, nil
}

func (l layout) check() error {
	if l.frames <= 0 || l.points < 0 {
		return source.Malformed("its header counts %d frames of %d points", l.frames, l.points)
	}
	return cmp.Or(source.Limit(l.frames, source.MaxFrames, "frames"), source.Limit(l.points, source.MaxPoints, "points"))
}

// OpenPC2 reads the Point Cache 2 format of 3ds Max.
func OpenPC2(file source.CacheFile) (*source.Cache, error) {
	return open(file, func(r *io.SectionReader, cache *source.Cache) (l layout, err error) {
		var header struct {
			Signature       [12]byte
			Version, Points int32
			Start, Step     float32
			Samples         int32
		}
		raw := make([]byte, binary.Size(header))
		if err := source.ReadAt(r, raw, 0); err != nil {
			return l, err
		}
		_, _ = binary.Decode(raw, binary.LittleEndian, &header) // it has the header's size
		cache.Start, cache.Step = float64(header.Start), float64(header.Step)
		switch {
		case !bytes.HasPrefix(raw, []byte("POINTCACHE2")):
			return l, errors.New(`it is not a PC2 file, which begins with "POINTCACHE2"; check the name, or export it again`)
		case header.Version != 1:
			return l, source.Malformed("its version is %d, and only 1 is known", header.Version)
		case !(math.Abs(cache.Start) <= math.MaxInt32) || !(cache.Step > 0 && cache.Step <= math.MaxInt32):
			return l, source.Malformed("it starts at frame %g and is sampled every %g frames", cache.Start, cache.Step)
		}
		cache.FirstNumber = int(math.Round(cache.Start))
		l = layout{binary.LittleEndian, int64(len(raw)), int(header.Samples), int(header.Points)}
		return l, l.check()
	})
}

// OpenMDD reads the Motion Designer format of LightWave.
func OpenMDD(file source.CacheFile) (*source.Cache, error) {
	return open(file, func(r *io.SectionReader, cache *source.Cache) (l layout, err error) {
		var counts [8]byte
		if err := source.ReadAt(r, counts[:], 0); err != nil {
			return l, err
		}
		in := func(order binary.ByteOrder) layout {
			frames := int(int32(order.Uint32(counts[:])))
			return layout{order, int64(len(counts) + 4*frames), frames, int(int32(order.Uint32(counts[4:])))}
		}
		// It has no signature, so only its size can tell that a writer kept its own byte order.
		l = in(binary.BigEndian)
		if little := in(binary.LittleEndian); l.end() != r.Size() && little.end() == r.Size() {
			l = little
		}
		if err := l.check(); err != nil {
			return l, fmt.Errorf("it is not an MDD file that can be read: %w", err)
		}
		if r.Size() < l.start {
			return l, source.Truncated("it ends before the first of its %d frames", l.frames)
		}
		times := make([]float32, l.frames)
		if err := source.ReadAt(r, source.Memory(times), int64(len(counts))); err != nil {
			return l, err
		}
		source.ToHostOrder(times, l.order)
		for i, time := range times {
			if time-time != 0 || i > 0 && time <= times[i-1] {
				cache.Times, cache.Warnings = nil, []string{"its times do not rise, so its frames are spaced evenly"}
				break
			}
			cache.Times = append(cache.Times, float64(time))
		}
		return l, nil
	})
}
