package scene

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

var (
	paths          = map[string]Path{"translation": Translation, "rotation": Rotation, "scale": Scale, "weights": Weights, "visible": visibility}
	interpolations = map[string]Interpolation{"LINEAR": Linear, "STEP": Step, "CUBICSPLINE": CubicSpline}
)

// noMatch is a reason to skip a channel that is told elsewhere, by name.
const noMatch = "the model has no node of that name"

// clipReader reads the animations of one file onto its nodes.
type clipReader struct {
	*input
	nodes []Node
	// morphs returns how many weights the model has for a node, or -1 if it lacks the node.
	morphs func(node int) int
}

func (l *loader) readClips(ctx context.Context) {
	nodes := l.scene.Nodes
	l.scene.Clips = (&clipReader{l.input, nodes, func(node int) int { return len(nodes[node].Weights) }}).readAll()
	originals := slices.Concat(l.Clips, l.readLibraries(ctx))
	if len(l.scene.Clips) == 0 {
		l.scene.Clips = []Clip{{Name: "rest", Index: -1}}
	} else if l.Err == nil {
		l.nameClips(originals)
	}
}

// nameClips makes names unique. A name in a file goes to the first clip that
// has it, before any name is made up.
func (l *loader) nameClips(originals []source.Clip) {
	taken, suffixes := map[string]bool{}, map[string]int{}
	var nameless []int
	for i, clip := range l.scene.Clips {
		if clip.Name == "" || taken[clip.Name] {
			nameless = append(nameless, i)
		} else {
			taken[clip.Name] = true
		}
	}
	for _, i := range nameless {
		clip := &l.scene.Clips[i]
		base, path := clip.Name, l.Disk.Inputs[clip.Input].Path
		if base == "" && clip.Input == 0 {
			base = "animation_" + strconv.Itoa(clip.Index)
		} else if base == "" {
			base = stem(path) + "_" + strconv.Itoa(clip.Index)
		}
		name := base
		for taken[name] {
			suffixes[base]++
			name = base + "_" + strconv.Itoa(suffixes[base]+1)
		}
		if clip.Name != "" {
			l.Warnf("another clip is named %s, so %s of %s becomes %s; ‹clips› NEW=OLD renames a clip, and ‹animations› FOLDER names each after its file", source.Quote(base), originals[i].Place, path, source.Quote(name))
		}
		clip.Name, taken[name] = name, true
	}
}

func (r *clipReader) readAll() []Clip {
	clips := make([]Clip, len(r.Clips))
	for i := range clips {
		clips[i] = r.readClip(i)
	}
	return clips
}

func (r *clipReader) readClip(index int) Clip {
	original := &r.Clips[index]
	clip := Clip{Name: strings.TrimSpace(source.Printable(original.Name)), Index: index, Input: r.Input}
	for _, event := range original.Events {
		clip.Events = append(clip.Events, Event(event))
	}
	var timelines [][]float32
	seenTimes, animated, skipped := map[[2]*float32]bool{}, map[[2]int]bool{}, map[string]int{}
	singles := map[int]map[int]Channel{} // by node and morph weight
	for i := range original.Channels {
		from := &original.Channels[i]
		channel, reason := r.readTarget(from)
		subject := r.describe(original, from)
		if channel.Times = r.readTimes(from.Times, subject); r.Err != nil {
			return clip
		}
		// Skipped channels count towards the clip's length, which is the author's.
		// Times that channels share count once.
		if ends := [2]*float32{&channel.Times[0], &channel.Times[len(channel.Times)-1]}; !seenTimes[ends] {
			seenTimes[ends], timelines = true, append(timelines, channel.Times)
		}
		key := [2]int{channel.Node, int(channel.Path)}
		if reason == "" && animated[key] {
			reason = "an earlier channel animates the same property"
		}
		if reason != "" {
			skipped[reason]++
			continue
		}
		r.readValues(from, &channel, subject)
		switch {
		case from.Weight == nil:
			animated[key], clip.Channels = true, append(clip.Channels, channel)
		case singles[channel.Node] == nil:
			singles[channel.Node] = map[int]Channel{*from.Weight: channel}
		default:
			singles[channel.Node][*from.Weight] = channel
		}
	}
	for _, node := range source.SortedKeys(singles) {
		if !animated[[2]int{node, int(Weights)}] {
			clip.Channels = append(clip.Channels, r.joinWeights(original.Place, node, singles[node]))
		}
	}
	delete(skipped, noMatch)
	for _, reason := range source.SortedKeys(skipped) {
		r.Warnf("%s: %d of its channels are skipped: %s", original.Place, skipped[reason], reason)
	}
	if clip.setTiming(timelines); clip.Duration > 0 && original.Rate > 0 {
		clip.KeyRate = original.Rate
	}
	return clip
}

// describe names a channel by its clip, node and property.
func (r *clipReader) describe(clip *source.Clip, channel *source.Channel) string {
	name := func(kind, name, place string) string {
		if name == "" {
			return place
		}
		return kind + " " + source.Quote(name)
	}
	target := channel.Place
	if channel.Skip == "" && channel.Node >= 0 && channel.Node < len(r.Nodes) {
		target = name("node", r.Nodes[channel.Node].Name, r.Nodes[channel.Node].Place)
	}
	return name("clip", clip.Name, clip.Place) + ", " + target + ", " + source.Shorten(channel.Path)
}

// readTarget finds what a channel animates, or the reason to skip it.
func (r *clipReader) readTarget(from *source.Channel) (channel Channel, skip string) {
	path, known := paths[from.Path]
	if from.Skip == "" && !known {
		r.Broken(from.Place+".path", "%s is unknown", source.Quote(from.Path))
	}
	if from.Skip != "" || !r.InRange(from.Place+".node", "nodes", from.Node, len(r.Nodes)) {
		return channel, from.Skip
	}
	channel = Channel{Node: from.Node, Path: path, Width: 3}
	switch path {
	case Weights:
		skip = r.fitWeights(from, &channel)
		return channel, skip
	case visibility:
		channel.Width = 1
		return channel, ""
	case Rotation:
		channel.Width = 4
	}
	r.nodes[from.Node] = r.nodes[from.Node].Split() // glTF forbids a matrix here, but engines split it and play on
	return channel, ""
}

func (r *clipReader) fitWeights(from *source.Channel, channel *Channel) (skip string) {
	switch channel.Width = r.morphs(from.Node); {
	case channel.Width < 0:
		return noMatch
	case channel.Width == 0 || from.Weight != nil && *from.Weight >= channel.Width:
		return "they set morph weights on a node without morph targets"
	case r.Nodes[from.Node].Mesh != nil && len(r.nodes[from.Node].Weights) != channel.Width:
		return "the model's mesh has another number of morph targets"
	case from.Weight != nil:
		channel.Width = 1
	}
	return ""
}

func (r *clipReader) readTimes(ref source.Ref, subject string) []float32 {
	a := r.open(ref, 1)
	r.Within(a.Place, a.Count, MaxKeys, "keys")
	times := r.floats(a, subject+" key times")
	for i := 1; i < len(times); i++ {
		if times[i] < times[i-1] {
			r.Broken(a.Place, "key times are out of order: key %d at %g s follows one at %g s", i, times[i], times[i-1])
			return nil
		}
	}
	return times
}

func (r *clipReader) readValues(from *source.Channel, channel *Channel, subject string) {
	var known bool
	if channel.Interpolation, known = interpolations[from.Interpolation]; !known {
		r.Broken(from.KeysPlace+".interpolation", "%s is unknown", source.Quote(from.Interpolation))
	}
	width, runs := [...]int{Translation: 3, Rotation: 4, Scale: 3, Weights: 1, visibility: 1}[channel.Path], 1
	if channel.Interpolation == CubicSpline {
		runs = 3
	}
	a := r.open(from.Values, width)
	if want := len(channel.Times) * runs * channel.Width / width; a.Count != want {
		r.Broken(a.Place, "its count is %d, but the %d keys of %s need %d for the model's %s",
			a.Count, len(channel.Times), from.KeysPlace, want, source.At("nodes", channel.Node))
	}
	if channel.Values = r.floats(a, subject+" keys"); r.Err != nil || channel.Path != Rotation {
		return
	}
	channel.Values = slices.Clone(channel.Values)
	for key := range channel.Times {
		value := channel.Values[4*(key*runs+runs/2):][:4]
		unit, ok := unitQuaternion(value)
		if !ok {
			r.Broken(a.Place, "the quaternion of key %d has no length", key)
			return
		}
		for i := 0; i < len(unit) && runs == 1; i++ {
			value[i] = float32(unit[i])
		}
	}
}

func (c *Clip) setTiming(timelines [][]float32) {
	if len(timelines) == 0 {
		return
	}
	start, end := math.Inf(1), math.Inf(-1)
	for _, times := range timelines {
		start, end = min(start, float64(times[0])), max(end, float64(times[len(times)-1]))
	}
	c.Start, c.Duration = start, end-start
	if c.Duration > 0 {
		c.KeyRate = keyRate(timelines, c.Start, c.Duration)
	}
}
