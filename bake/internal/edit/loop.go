package edit

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/curve"
)

const (
	// Unless the user says, a blend takes this share of a clip, up to so many seconds.
	closingShare, longestClosing = 0.25, 0.3
	shortestClosing              = 0.005
	// A speed is that between one and two of these from an end, where a jump cannot spoil it.
	speedSeconds = 0.001
)

// markLoops sets the Closing of the clips that are to loop.
func (e *editor) markLoops(clips []scene.Clip, loops []string) error {
	for _, loop := range loops {
		selector, seconds, err := clipspec.ParseLoop(loop, func(clip string) bool { return findNamed(clips, clip) != nil })
		if err != nil {
			return refuse("closeLoops", "‹closeLoops› %q: %w", loop, err)
		}
		found := findNamed(clips, selector)
		if found == nil {
			return noSuchClip("closeLoops", selector, clips)
		}
		for _, i := range found {
			clip := &clips[i]
			if clip.Duration == 0 { // a pose loops as it is
				continue
			}
			closing := cmp.Or(seconds, min(closingShare*clip.Duration, longestClosing))
			if closing > clip.Duration+scene.StepSlack(clip.Start+clip.Duration) || closing < shortestClosing {
				return refuse("closeLoops", "‹closeLoops› %q: the blend must last from %g s to all of clip %q, which is %.6g s", loop, shortestClosing, clip.Name, clip.Duration)
			}
			clip.Closing = min(closing, clip.Duration)
		}
	}
	return nil
}

// isStepped is for a channel whose motion has no speed to match.
func isStepped(channel *scene.Channel) bool {
	return channel.Interpolation == scene.Step && len(sourcesOf(channel)) == 1
}

// stepBack ends steps on the value that they start with.
func stepBack(channel scene.Channel, clip *scene.Clip) scene.Channel {
	end := float32(clip.Start + clip.Duration)
	kept, _ := slices.BinarySearch(channel.Times, end)
	first := keysOf(&channel).Func()(clip.Start)
	channel.Times, channel.Values = append(slices.Clip(channel.Times[:kept]), end), slices.Clone(channel.Values[:kept*channel.Width])
	for _, v := range first {
		channel.Values = append(channel.Values, float32(v))
	}
	return channel
}

// closed returns a channel's motion with a cubic added over the clip's last seconds. That
// grows from nothing, to what the end lacks of the start's value and of its speed.
func (e *editor) closed(channel *scene.Channel, clip *scene.Clip) curve.Func {
	motion, end := motionOf(channel), clip.Start+clip.Duration
	speed := func(earlier float64) []float64 {
		return curve.Sum([]float64{-1 / speedSeconds, 1 / speedSeconds}, motion(earlier), motion(earlier+speedSeconds))
	}
	first, last, leaving, arriving := motion(clip.Start), motion(end), speed(clip.Start+speedSeconds), speed(end-2*speedSeconds)
	gap, lag := curve.Sum([]float64{1, -1}, first, last), curve.Sum([]float64{1, -1}, leaving, arriving)
	switch channel.Path {
	case scene.Rotation: // which is multiplied, and not added
		undo := quatOf(last).Conjugate()
		turn, spin := quatOf(first).Mul(undo), quatOf(leaving)
		if turn.W < 0 {
			turn, spin = turn.Scale(-1), spin.Scale(-1)
		}
		gap, lag = sliceOf(turn.Sub(mgl64.QuatIdent())), sliceOf(spin.Sub(turn.Mul(quatOf(arriving))).Mul(undo))
	case scene.Translation:
		e.warnOfTravel(channel, clip, mgl64.Vec3(gap))
	}
	return func(time float64) []float64 {
		u := max(1-(end-time)/clip.Closing, 0)
		added := curve.Sum([]float64{u * u * (3 - 2*u), clip.Closing * u * u * (u - 1)}, gap, lag)
		if channel.Path == scene.Rotation {
			return sliceOf(quatOf(added).Add(mgl64.QuatIdent()).Normalize().Mul(quatOf(motion(time))))
		}
		return curve.Sum([]float64{1, 1}, motion(time), added)
	}
}

// warnOfTravel is for a clip that ends far from its start.
func (e *editor) warnOfTravel(channel *scene.Channel, clip *scene.Clip, gap mgl64.Vec3) {
	const farShare = 0.15
	if e.source.RootMotion != nil { // which undoes the pull
		return
	}
	distance := gap.Len()
	for node := e.source.Nodes[channel.Node].Parent; node >= 0; node = e.source.Nodes[node].Parent {
		if above := &e.source.Nodes[node]; above.Matrix != nil {
			distance *= mgl64.ExtractMaxScale(*above.Matrix)
		} else {
			distance *= mgl64.ExtractMaxScale(mgl64.Scale3D(mgl64.Vec3(above.Scale).Elem()))
		}
	}
	if distance > farShare*e.size() {
		e.warnf("clip %q ends with node %s %.3g m from where it starts, and ‹closeLoops› pulls it back within %.3g s; take the travel out with ‹rootMotion›, or cut the clip where it comes back",
			clip.Name, e.describe(channel.Node), distance, clip.Closing)
	}
}
