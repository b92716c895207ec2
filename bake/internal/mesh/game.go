package mesh

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
)

// addGame drafts sockets, events, root motion, tint and switches. A rig has its sockets already.
func (o *Order) addGame(m *vat.Manifest) {
	s, numbers := o.Model.Scene, 0
	for i := 0; i < len(s.Sockets) && m.Rig == nil; i++ {
		m.Sockets = append(m.Sockets, vat.Socket{Name: s.Sockets[i].Name, Node: s.Sockets[i].Node, First: new(numbers)})
		numbers += vat.SocketNumbers * m.Frames()
	}
	for i, index := range o.Model.Clips {
		clip, game := &s.Clips[index], &vat.ClipGame{}
		for _, event := range clip.Events {
			game.Events = append(game.Events, vat.Event{Name: event.Name, Time: inMicroseconds(event.Time-clip.Start, clip.Duration)})
		}
		if clip.Travel != nil {
			game.RootMotion = &vat.RootMotion{First: numbers, Keys: len(clip.Travel)}
			numbers += vat.RootMotionNumbers * len(clip.Travel)
		}
		if game.Events != nil || game.RootMotion != nil {
			m.Clips[i].ClipGame = game
		}
	}
	if numbers > 0 {
		m.Tracks = o.Name + vat.TracksSuffix
	}
	if len(o.Request.Tints)+len(s.Switches) == 0 {
		return
	}
	places := s.MeshPrimitives(len(schema.KindOf(m.Kind).UVSets(m.Lookup, m.Joints, m.Weights)))
	primitives := func(has func(*scene.Part) bool) (list []int) {
		for i := range s.Parts {
			if has(&s.Parts[i]) {
				list = append(list, places[i])
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(list)))
	}
	m.Tint = primitives(func(part *scene.Part) bool { return part.Tinted })
	for i, named := range s.Switches {
		m.Switches = append(m.Switches, vat.Switch{Name: named.Name, Node: named.Node, Primitives: primitives(func(part *scene.Part) bool { return part.Switches>>i&1 != 0 })})
	}
}

// inMicroseconds keeps a time as it was typed, whatever start was added and taken off.
func inMicroseconds(time, duration float64) float64 {
	return min(max(math.Round(time*1e6)/1e6, 0), duration)
}

// WriteTracks writes what the draft laid out, if anything.
func (b *Bake) WriteTracks(m *vat.Manifest, write run.WriteFile) error {
	if m.Tracks == "" {
		return nil
	}
	return write(m.Tracks, func(w io.Writer) error { return writeTracks(w, b.Model, m) })
}

func writeTracks(w io.Writer, model *pose.Model, m *vat.Manifest) (err error) {
	for i := 0; i < len(m.Sockets) && m.Rig == nil && err == nil; i++ {
		skeleton := pose.NewSkeleton(model.OfNode(m.Sockets[i].Node))
		for frame := 0; frame < m.Frames() && err == nil; frame++ {
			moment, _ := model.Moment(m, frame)
			at := skeleton.At(moment)
			matrix := at.Palette[0]
			for axis, place := range skeleton.Translation(at, 0) {
				matrix[axis][3] = float32(place)
			}
			skeleton.Recycle(at)
			err = binary.Write(w, binary.LittleEndian, matrix)
		}
	}
	var keys []float32
	for _, clip := range model.Clips {
		for _, key := range model.Scene.Clips[clip].Travel {
			keys = append(keys, float32(key[0]), float32(key[1]), float32(key[2]), float32(key[3]))
		}
	}
	return cmp.Or(err, binary.Write(w, binary.LittleEndian, keys))
}
