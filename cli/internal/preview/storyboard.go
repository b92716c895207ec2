package preview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/playback"
	"github.com/vatbake/vatbake/fault"
)

// storyboard says what every frame of the output shows: a grid of cells, each
// with the same number of members. It needs no GPU.
type storyboard struct {
	manifest *vat.Manifest
	clips    []int // all that are shown
	cells    []cell
	columns  int
	frames   int
	fps      float64
	repeats  bool // whether clips start again, even those that are no loops
}

type cell struct {
	framing
	members []member
	label   string
}

// member is one copy of the model.
type member struct {
	clip         int
	start, speed float64 // its time when the clock reads 0, and how fast that runs
	place        vector  // in stage space, on the ground
	turn         float64 // radians about Y
}

func newStoryboard(m *vat.Manifest, o *Options) (*storyboard, error) {
	clips, err := chooseClips(m, o)
	if err != nil {
		return nil, err
	}
	s := &storyboard{manifest: m, clips: clips, columns: 1, frames: 1, fps: o.FPS, repeats: o.animated() || o.Crowd > 0}
	switch {
	case o.Crowd > 0:
		s.addCell(o, "", crowd(m, clips, o))
	case o.Sheet && o.animated():
		s.columns = int(math.Ceil(math.Sqrt(float64(len(clips)))))
		for _, clip := range clips {
			s.addCell(o, m.Clips[clip].Name, []member{{clip: clip, speed: 1}})
		}
	case o.Sheet:
		s.addContactSheet(o)
	default:
		s.addCell(o, "", []member{{clip: clips[0], start: o.Time, speed: 1}})
	}
	if o.animated() {
		s.animate(o)
	}
	return s, s.checkSize(o)
}

// chooseClips resolves --clip. Without it, a single picture shows the first clip
// and the others show all.
func chooseClips(m *vat.Manifest, o *Options) ([]int, error) {
	var chosen []int
	for i := range m.Clips {
		if len(o.Clips) == 0 && (i == 0 || o.Sheet || i < o.Crowd) {
			chosen = append(chosen, i)
		}
	}
	for _, wanted := range o.Clips {
		i, err := playback.FindClip(m, wanted)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, i)
	}
	for _, i := range chosen {
		b := m.Clips[i].Bounds
		if slices.ContainsFunc(append(b.Min[:], b.Max[:]...), func(v float64) bool { return math.Abs(v) > math.MaxFloat32 }) {
			return nil, fault.Input.Errorf("clip %q has impossible bounds; restore the manifest or bake again", m.Clips[i].Name)
		}
	}
	return chosen, nil
}

func clipsAt(m *vat.Manifest, indices []int) []vat.Clip {
	clips := make([]vat.Clip, len(indices))
	for i, index := range indices {
		clips[i] = m.Clips[index]
	}
	return clips
}

// addCell frames members by the bounds of their clips.
func (s *storyboard) addCell(o *Options, label string, members []member) {
	clips := []int{members[0].clip}
	if o.Crowd > 0 {
		clips = s.clips
	}
	stage := newStage(clipsAt(s.manifest, clips))
	var points []vector
	for _, m := range members {
		for _, corner := range corners(padded(s.manifest.Clips[m.clip].Bounds, s.manifest.Look)) {
			points = append(points, stage.place(corner).turned(m.turn).plus(m.place))
		}
	}
	s.cells = append(s.cells, cell{newFraming(stage, points, o), members, label})
}

// addContactSheet gives each clip a row of moments, and a lone clip three rows.
func (s *storyboard) addContactSheet(o *Options) {
	moments := 6
	s.columns = moments
	if len(s.clips) == 1 {
		moments, s.columns = 12, 4
	}
	for _, index := range s.clips {
		clip := s.manifest.Clips[index]
		steps := moments - 1
		if clip.Loop {
			steps++ // its end would repeat its start
		}
		for i := range moments {
			seconds := clip.Duration * float64(i) / float64(steps)
			s.addCell(o, fmt.Sprintf("%.2f s  %s", seconds, clip.Name), []member{{clip: index, start: seconds}})
		}
	}
}

// animate sets the length of a GIF, and makes each member play a whole number
// of times in it, so that it loops without a jump.
func (s *storyboard) animate(o *Options) {
	var longest float64
	for _, clip := range s.clips {
		longest = max(longest, s.manifest.Clips[clip].Duration)
	}
	s.frames = int(min(max(math.Round(cmp.Or(o.Duration, longest)*s.fps), 1), math.MaxInt32))
	if o.Duration > 0 && o.Crowd == 0 && !o.Sheet {
		return // an excerpt, at the true speed
	}
	period := float64(s.frames) / s.fps
	for _, cell := range s.cells {
		for i, m := range cell.members {
			if duration := s.manifest.Clips[m.clip].Duration; duration > 0 {
				cell.members[i].speed = max(math.Round(period/duration), 1) * duration / period
			}
		}
	}
}

func (s *storyboard) rows() int { return (len(s.cells) + s.columns - 1) / s.columns }

func (s *storyboard) checkSize(o *Options) error {
	// A picture takes 4 bytes a pixel while it is made, and each frame of a GIF
	// takes 1 until the end: a gibibyte for either. A GIF's sides have 16 bits.
	const mostInPicture, mostInAll, longestSide = 1 << 28, 1 << 30, math.MaxUint16 - legendHeight
	width, height := s.columns*o.Width, s.rows()*o.Height
	if pixels := float64(width) * float64(height); max(width, height) > longestSide || pixels > mostInPicture {
		return fault.Input.Errorf("a sheet of %dx%d pixels is too large: lower --size, or choose clips with --clip", width, height)
	} else if pixels*float64(s.frames) > mostInAll {
		return fault.Input.Errorf("a GIF of %d frames of %dx%d pixels is too large: lower --duration, --fps or --size", s.frames, width, height)
	}
	return nil
}

// seconds returns how far a member is into its clip on a frame of the output.
func (s *storyboard) seconds(m member, frame int) float64 {
	clip := &s.manifest.Clips[m.clip]
	return playback.Within(clip, m.start+m.speed*float64(frame)/s.fps, clip.Loop || s.repeats)
}
