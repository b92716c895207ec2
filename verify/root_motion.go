package verify

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// takeRootMotion works out each clip's track, and hangs the scene from its inverse: a
// node that turns, and under that one that moves. So a track that is stored right, times
// a clip that is stored right, is the source.
func takeRootMotion(s *scene.Scene) error {
	const fewestASecond, mostASecond = 30, 240
	if s.RootMotion == nil {
		return nil
	}
	line := scene.Scene{Nodes: slices.Clone(s.Nodes), Sockets: []scene.NamedNode{{Node: s.RootMotion.Node}}, Clips: append(slices.Clone(s.Clips), scene.Clip{})}
	for i := range line.Nodes {
		line.Nodes[i] = line.Nodes[i].Split()
	}
	for i := range line.Clips {
		line.Clips[i].Closing = 0 // a loop is closed in place
	}
	source, top := NewReference(&line), len(s.Nodes)
	for i := range s.Clips {
		clip := &s.Clips[i]
		keys := frameCount(clip, vat.FrameRate(min(math.Ceil(fewestASecond/clip.KeyRate)*clip.KeyRate, mostASecond)))
		if keys > scene.MaxKeys {
			return errors.New("options.rootMotion is set, and a clip is too long for a track")
		}
		undo := [2]scene.Channel{{Node: top, Path: scene.Rotation, Width: 4}, {Node: top + 1, Path: scene.Translation, Width: 3}}
		var times []float32
		for key := range keys {
			times = append(times, float32(frameTime(&vat.Clip{Start: clip.Start, Duration: clip.Duration, Frames: keys}, key)))
		}
		clip.Travel = travelOf(source, i, s.RootMotion, times)
		for _, key := range clip.Travel {
			undo[0].Values = append(undo[0].Values, 0, float32(-math.Sin(key[3]/2)), 0, float32(math.Cos(key[3]/2)))
			undo[1].Values = append(undo[1].Values, -float32(key[0]), -float32(key[1]), -float32(key[2]))
		}
		for _, channel := range undo {
			channel.Interpolation, channel.Times = scene.Linear, times
			clip.Channels = append(slices.Clip(clip.Channels), channel)
		}
	}
	still := scene.Node{Parent: -1, Rotation: unturned, Scale: [3]float64{1, 1, 1}}
	s.Nodes = append(slices.Clip(s.Nodes), still, still)
	for i := range top {
		if s.Nodes[i].Parent < 0 {
			s.Nodes[i].Parent = top + 1
		}
	}
	s.Nodes[top+1].Parent = top
	return nil
}

// travelOf takes a reference of just the node and those above it, whose last clip is empty.
func travelOf(source *Reference, clip int, root *scene.RootMotion, times []float32) (track [][4]float64) {
	turnOf := func(pose *Pose) quaternion {
		turn := unturned
		for _, node := range pose.nodes {
			turn = turn.times(node.rotation)
		}
		return turn
	}
	rest, first, heading := source.At(len(source.clips)-1, 0).worldOf(root.Node).origin, source.At(clip, float64(times[0])), 0.0
	for _, time := range times {
		pose := source.At(clip, float64(time))
		// The twist about Y of the turn so far, which is held through a tilt of over 120 degrees.
		if turn := turnOf(pose).times(turnOf(first).inverse()); root.Turns && math.Hypot(turn[1], turn[3]) > 0.5 {
			twist := 2 * math.Atan2(turn[1], turn[3])
			heading = twist + 2*math.Pi*math.Round((heading-twist)/(2*math.Pi))
		}
		sin, cos := math.Sincos(heading)
		at := pose.worldOf(root.Node).origin
		track = append(track, [4]float64{
			at.X - cos*rest.X - sin*rest.Z, flagValue(root.Height) * (at.Y - first.worldOf(root.Node).origin.Y), at.Z + sin*rest.X - cos*rest.Z, heading,
		})
	}
	return track
}

func (c *Checker) checkRootMotion(m *vat.Manifest, tracks []float32) error {
	for i, clip := range m.Clips {
		stored, want := clip.Game().RootMotion, c.Scene.Clips[c.Clips[i]].Travel
		if stored == nil && want == nil {
			continue
		} else if stored == nil || stored.Keys != len(want) {
			return fmt.Errorf("clip %q has the root motion %v, and options.rootMotion gives it %d keys", clip.Name, stored, len(want))
		}
		size := vecOf(clip.Bounds.Min).taxicab() + vecOf(clip.Bounds.Max).taxicab()
		for key, numbers := range want {
			got := tracks[stored.First+vat.RootMotionNumbers*key:][:vat.RootMotionNumbers]
			for n, v := range numbers {
				if allowed := samplingError * (math.Abs(v) + [...]float64{size, size, size, 1}[n]); !(math.Abs(float64(got[n])-v) <= allowed) {
					return fmt.Errorf("key %d of the root motion of clip %q is %v, and the source gives %.7g", key, clip.Name, got, numbers)
				}
			}
		}
	}
	return nil
}
