package edit

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/scene"
)

// roundedTime is how far outside a clip a time may be. People round the ends that they
// read, and exporters the times of keys.
const roundedTime = 0.005

// cut returns a pick's part of its clip. The times stay those of the file.
func (e *editor) cut(p pick) (scene.Clip, error) {
	clip := p.Clip
	if p.cut == nil {
		return clip, nil
	}
	from, to, end := p.cut.From, p.cut.To, clip.Start+clip.Duration
	extent := fmt.Sprintf("runs from %.6g to %.6g s", clip.Start, end)
	if clip.KeyRate > 0 {
		extent += fmt.Sprintf(", which are frames %.6g to %.6g at the %.4g a second that its keys suggest", math.Round(clip.Start*clip.KeyRate), math.Round(end*clip.KeyRate), clip.KeyRate)
	}
	if p.cut.Frames {
		from, to = from/clip.KeyRate, to/clip.KeyRate
	}
	slack := roundedTime + scene.StepSlack(end)
	inside := from >= clip.Start-slack && to <= end+slack
	from, to = max(float64(float32(from)), clip.Start), min(float64(float32(to)), end)
	if !inside || !(from < to) {
		return clip, refuse("clips", "‹clips› %q: the range is not within the clip, which %s", p.selector, extent)
	}
	if p.cut.Frames {
		e.warnOfRate("clips", p.selector, &clip)
	}
	clip.Start, clip.Duration, clip.Channels = from, to-from, nil
	for _, channel := range p.Channels {
		clip.Channels = append(clip.Channels, trimmed(channel, from, to+scene.StepSlack(to)))
	}
	return clip, nil
}

// warnOfRate is for frames that are counted at a rate at which few animate, or which the
// file's other clips do not have.
func (e *editor) warnOfRate(field, typed string, clip *scene.Clip) {
	isUsual := func(rate float64) bool {
		const slowest, fastest, ntsc = 20, 60, 0.002
		return rate >= slowest && rate <= fastest && math.Abs(rate/math.Round(rate)-1) < ntsc
	}
	differs := func(other scene.Clip) bool {
		return other.Input == clip.Input && isUsual(other.KeyRate) && math.Round(other.KeyRate) != math.Round(clip.KeyRate)
	}
	if !isUsual(clip.KeyRate) || slices.ContainsFunc(e.source.Clips, differs) {
		e.warnf("‹%s› %q counts frames at %.4g a second, which is all that the clip's keys tell; if it was animated at another rate, use seconds", field, typed, clip.KeyRate)
	}
}

// trimmed keeps the keys that a time can reach, so that many cuts cost no more than their take.
func trimmed(channel scene.Channel, from, to float64) scene.Channel {
	after := func(time float64) int {
		return sort.Search(len(channel.Times), func(i int) bool { return float64(channel.Times[i]) > time })
	}
	first, end, numbers := max(after(from)-1, 0), min(after(to)+1, len(channel.Times)), len(channel.Values)/len(channel.Times)
	if channel.Interpolation == scene.Step {
		end = max(after(to), 1)
	}
	channel.Times, channel.Values = channel.Times[first:end], channel.Values[first*numbers:end*numbers]
	return channel
}
