package edit

import (
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/curve"
)

// A track has a key on each of its clip's, and between these many a second.
const slowestTrack, fastestTrack = 30, 240

// takeRootMotion gives each clip its track, and puts two nodes above the model that undo it.
func (e *editor) takeRootMotion(s *scene.Scene) error {
	root, turner := s.RootMotion, len(s.Nodes)
	if root == nil {
		return nil
	}
	rest, _ := placeOf(s.Nodes, root.Node, nil)(0)
	s.Nodes = slices.Clone(s.Nodes)
	travels := false
	for i := range s.Clips {
		clip := &s.Clips[i]
		keys := vat.FrameCount(clip.Duration, min(clip.KeyRate*math.Ceil(slowestTrack/clip.KeyRate), fastestTrack))
		if keys > scene.MaxKeys {
			return refuse("rootMotion", "‹rootMotion›: clip %q lasts %g s, and a track holds %d keys; cut it with ‹clips›", clip.Name, clip.Duration, scene.MaxKeys)
		}
		times := make([]float32, keys)
		for key := range times {
			times[key] = float32(clip.Start + clip.Duration*float64(key)/float64(max(keys-1, 1)))
		}
		clip.Travel = trackOf(root, placeOf(e.source.Nodes, root.Node, clip.Channels), rest, times)
		turns := scene.Channel{Node: turner, Path: scene.Rotation, Interpolation: scene.Linear, Times: times, Width: 4}
		moves := scene.Channel{Node: turner + 1, Path: scene.Translation, Interpolation: scene.Linear, Times: times, Width: 3}
		for _, key := range clip.Travel {
			sin, cos := math.Sincos(-key[3] / 2)
			turns.Values, moves.Values = append(turns.Values, 0, float32(sin), 0, float32(cos)), append(moves.Values, float32(-key[0]), float32(-key[1]), float32(-key[2]))
		}
		clip.Channels, travels = append(slices.Clip(clip.Channels), turns, moves), travels || changes(&turns) || changes(&moves)
	}
	for i := range s.Nodes {
		if s.Nodes[i].Parent < 0 {
			s.Nodes[i].Parent = turner + 1
		}
	}
	for _, parent := range []int{-1, turner} {
		s.Nodes = append(s.Nodes, scene.Node{Parent: parent, Rotation: [4]float64{3: 1}, Scale: [3]float64{1, 1, 1}})
	}
	if !travels {
		e.warnf("node %s stays in place in every clip, so ‹rootMotion› takes nothing; name the node that carries the model along, often the hips", e.describe(root.Node))
	} else if outsider, found := e.outside(root.Node); found {
		e.warnf("node %s moves vertices and is not under %s, so whatever stood still there now slides backwards; give ‹rootMotion› a node above both, or use ‹excludeNodes›", e.describe(outsider), e.describe(root.Node))
	}
	return nil
}

// trackOf keeps a node over its place at rest, at its first height and heading.
func trackOf(root *scene.RootMotion, at placer, rest mgl64.Vec3, times []float32) (track [][4]float64) {
	// Past this tilt, as in a somersault, a heading means nothing.
	const uprightEnough = 0.25
	firstPlace, firstTurn := at(float64(times[0]))
	heading := 0.0
	for _, time := range times {
		place, turn := at(float64(time))
		if q := turn.Mul(firstTurn.Conjugate()); root.Turns && q.W*q.W+q.V[1]*q.V[1] > uprightEnough {
			heading += math.Remainder(2*math.Atan2(q.V[1], q.W)-heading, 2*math.Pi)
		}
		step := place.Sub(mgl64.Rotate3DY(heading).Mul3x1(rest))
		if step[1] = 0; root.Height {
			step[1] = place[1] - firstPlace[1]
		}
		track = append(track, step.Vec4(heading))
	}
	return track
}

// placer gives a node's origin and rotation in the world.
type placer func(time float64) (mgl64.Vec3, mgl64.Quat)

func placeOf(nodes []scene.Node, node int, channels []scene.Channel) placer {
	motions := map[[2]int]curve.Func{}
	for above := node; above >= 0; above = nodes[above].Parent {
		for i := range channels {
			if channels[i].Node == above {
				motions[[2]int{above, int(channels[i].Path)}] = motionOf(&channels[i])
			}
		}
	}
	return func(time float64) (place mgl64.Vec3, turn mgl64.Quat) {
		turn = mgl64.QuatIdent()
		for above := node; above >= 0; above = nodes[above].Parent {
			rest := nodes[above].Split()
			values := [][]float64{rest.Translation[:], rest.Rotation[:], rest.Scale[:]}
			for path := range values {
				if motion := motions[[2]int{above, path}]; motion != nil {
					values[path] = motion(time)
				}
			}
			own, scale := quatOf(values[scene.Rotation]), values[scene.Scale]
			place, turn = own.Rotate(mgl64.Vec3{scale[0] * place[0], scale[1] * place[1], scale[2] * place[2]}).Add(mgl64.Vec3(values[scene.Translation])), own.Mul(turn)
		}
		return place, turn
	}
}

// outside returns a node that moves vertices, and is neither above nor under another.
func (e *editor) outside(root int) (node int, found bool) {
	s, line := e.source, map[int]bool{}
	for above := root; above >= 0; above = s.Nodes[above].Parent {
		line[above] = true
	}
	for _, part := range s.Parts {
		movers := map[int]bool{}
		for i := 0; part.Skin >= 0 && i < len(part.Joints); i += part.Influences {
			movers[s.Skins[part.Skin].Joints[part.Joints[i]]] = true
		}
		if part.Skin < 0 {
			movers[part.Node] = true
		}
		for _, mover := range slices.Sorted(maps.Keys(movers)) {
			above := mover
			for above >= 0 && above != root {
				above = s.Nodes[above].Parent
			}
			if above < 0 && !line[mover] {
				return mover, true
			}
		}
	}
	return 0, false
}
