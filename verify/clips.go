package verify

import (
	"errors"
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// checkClips checks that the bake has the clips and the frames that its options ask for.
func (s *Subject) checkClips() error {
	m := s.Manifest
	if len(s.Clips) != len(m.Clips) {
		return fmt.Errorf("it has %d clips, and its options ask for %d", len(m.Clips), len(s.Clips))
	}
	for i, stored := range m.Clips {
		want := &s.Scene.Clips[s.Clips[i]]
		// The second of two files with the same bytes has the same clips.
		sameFile := stored.Input < len(m.Inputs) && m.Inputs[stored.Input].SHA256 == s.Scene.Inputs[want.Input].SHA256
		if stored.Name != want.Name || stored.Index != want.Index || !sameFile {
			return fmt.Errorf("clips[%d] is %q, animation %d, and its options ask for %q, animation %d", i, stored.Name, stored.Index, want.Name, want.Index)
		}
		if err := checkTiming(&stored, want); err != nil {
			return err
		}
		// Only a budget leaves the rate open, and even that stores both ends.
		fps, frames := m.Options.FPS, frameCount(want, m.Options.FPS)
		if open := fps == 0 && hasBudget(m) && want.Duration > 0; m.Rig != nil && fps != 0 {
			return errors.New("options.fps is set, and a rig has no frame rate")
		} else if stored.Frames < frames || stored.Frames > frames && !open {
			return fmt.Errorf("clip %q has %d frames, and options.fps gives it %d", stored.Name, stored.Frames, frames)
		}
	}
	return nil
}

func checkTiming(stored *vat.Clip, clip *scene.Clip) error {
	if slack := scene.StepSlack(clip.Start + clip.Duration); math.Abs(clip.Start-stored.Start) > slack || math.Abs(clip.Duration-stored.Duration) > slack {
		return fmt.Errorf("clip %q runs for %g s from %g s, but in the source for %g s from %g s",
			stored.Name, stored.Duration, stored.Start, clip.Duration, clip.Start)
	}
	return nil
}

// loopShare is how close, as a share of a clip's diagonal, its ends are if it loops.
const loopShare = 1e-4

// endGap returns how far the vertices end from where they start, and how much of
// that float32 may gain or lose.
func (c *Checker) endGap(clip int) (gap, slack float64) {
	timing := &c.timings[clip]
	first, last := c.reference.At(c.Clips[clip], timing.Start), c.reference.At(c.Clips[clip], frameTime(timing, timing.Frames-1))
	s := &scan{Checker: c, workspace: workspaces.Get().(*workspace)}
	defer workspaces.Put(s.workspace)
	for i := range c.batches {
		s.load(&c.batches[i], false)
		gap = max(gap, s.moves(&s.errors[0], first, last))
	}
	return gap, c.roundingIn(first) + c.roundingIn(last)
}

// checkLoop accepts either hint where rounding could decide it.
func checkLoop(clip *vat.Clip, truth *clipTruth) error {
	limit := loopShare * clip.Bounds.Diagonal()
	if clip.Loop != (truth.gap <= limit) && math.Abs(truth.gap-limit) > truth.gapSlack {
		return fmt.Errorf("clip %q has \"loop\": %t, and its ends are %.4g mm apart, where a loop allows %.4g", clip.Name, clip.Loop, toMillimetres(truth.gap), toMillimetres(limit))
	}
	return nil
}
