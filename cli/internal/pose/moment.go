package pose

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
)

// timeRounding is four float32 steps: players cannot tell times apart that are
// nearer, as a share of either.
const timeRounding = 0x1p-21

// moment is a time within a clip of a bake.
type moment struct {
	*vat.Bake
	clip    *vat.Clip
	seconds float64
	lod     int
	// Decoding fills these in, for the report.
	place float64 // among the clip's frames
	pages []int   // those that were read
}

// span is the two frames round a moment. On a frame, both are that one.
type span struct {
	from, to *vat.Frame
	share    float64 // of the way
}

// readSpan finds a moment among evenly spaced frames, checks the files that it
// needs, and reads them.
func (m *moment) readSpan(ctx context.Context) (s span, err error) {
	if m.clip.Duration > 0 {
		m.place = m.seconds / m.clip.Duration * float64(m.clip.Frames-1)
	}
	// Falling just short of a frame would leave a particle waiting on the one before.
	if whole := math.Round(m.place); math.Abs(m.place-whole) <= timeRounding*whole {
		m.place = whole
	}
	first, last := m.clip.FirstFrame+int(m.place), m.clip.FirstFrame+int(math.Ceil(m.place))
	m.pages = slices.Compact([]int{first / m.Layout.FramesPerPage, last / m.Layout.FramesPerPage})
	if err := playback.CheckFiles(ctx, m.Bake, m.pages); err != nil {
		return s, err
	}
	s.share = m.place - math.Floor(m.place)
	if s.from, err = m.ReadFrame(first); err != nil || last == first {
		return span{s.from, s.from, 0}, err
	}
	s.to, err = m.ReadFrame(last)
	return s, err
}

// readRig checks and reads all of a rig, and poses it.
func (m *moment) readRig(ctx context.Context) (*vat.RigReader, *vat.RigPose, error) {
	for page := range m.Pages(vat.RoleRig) {
		m.pages = append(m.pages, page)
	}
	if err := playback.CheckFiles(ctx, m.Bake, m.pages); err != nil {
		return nil, nil, err
	}
	rig, err := m.ReadRig()
	if err != nil {
		return nil, nil, err
	}
	at := rig.Cursor(m.ClipAt(m.clip.FirstFrame), m.seconds)
	m.place = float64(at.Frame-m.clip.FirstFrame) + at.Blend
	return rig, rig.Pose(at), nil
}
