package verify

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// socketReach is how far from a rig's socket, as a share of the model's size, its budget holds.
const socketReach = 0.1

// checkSockets checks each frame. A rig is checked between them too.
func (c *Checker) checkSockets(bake *vat.Bake, tracks []float32) (err error) {
	if !slices.EqualFunc(bake.Sockets, c.Scene.Sockets, func(a vat.Socket, b scene.NamedNode) bool { return a.Name == b.Name && a.Node == b.Node }) {
		return errors.New("its sockets are not those that options.sockets asks for")
	}
	if len(bake.Sockets) == 0 {
		return nil
	}
	skeleton := *c.Scene
	skeleton.Parts = nil
	sockets := socketCheck{Checker: c, truth: NewReference(&skeleton)}
	if bake.Rig != nil {
		return sockets.checkRig(bake)
	}
	for frame := 0; frame < bake.Frames() && err == nil; frame++ {
		clip := clipAt(c.timings, frame)
		pose := sockets.truth.At(c.Clips[clip], frameTime(&c.timings[clip], frame-c.timings[clip].FirstFrame))
		for _, socket := range bake.Sockets {
			var rows [3][4]float64
			for i, v := range tracks[*socket.First+vat.SocketNumbers*frame:][:vat.SocketNumbers] {
				rows[i/4][i%4] = float64(v)
			}
			want := pose.worldOf(socket.Node)
			if off, turned := apart(matrixOfRows(rows), &want.matrix); !(off <= want.originErr+ulp*want.origin.taxicab() && turned <= want.linearErr+ulp*want.stretch) {
				err = sockets.failure(socket, frame, off, turned)
			}
		}
	}
	return err
}

type socketCheck struct {
	*Checker
	truth *Reference
}

// apart returns the distance of two origins, and the largest of two axes.
func apart(a matrix, b *matrix) (origins, axes float64) {
	return a.origin.minus(b.origin).length(), max(a.x.minus(b.x).length(), a.y.minus(b.y).length(), a.z.minus(b.z).length())
}

func (s *socketCheck) failure(socket vat.Socket, frame int, off, turned float64) error {
	at := s.locate(frame, 0)
	return fmt.Errorf("at frame %d of clip %q, socket %q is off by %.4g mm, and its axes by %.3g", at.Frame, at.Clip, socket.Name, toMillimetres(off), turned)
}

func (s *socketCheck) checkRig(bake *vat.Bake) error {
	reader, err := bake.ReadRig()
	if err != nil {
		return err
	}
	rig, rest := &rigChecker{Checker: s.Checker, reader: reader}, s.truth.atRest()
	reach := socketReach * s.restBox().diagonal()
	for frame := range bake.Frames() {
		clip := clipAt(s.timings, frame)
		next := min(frame+1, s.timings[clip].FirstFrame+s.timings[clip].Frames-1)
		between, opens := rig.between(clip, frame, next)
		times := []float64{opens}
		for _, piece := range between.pieces {
			if !piece.jump && between.to > between.from {
				times = append(times, (piece.start+piece.end)/2, piece.end)
			}
		}
		for _, time := range times {
			truth, played := s.truth.At(s.Clips[clip], time), reader.Pose(vat.RigCursor{Frame: frame, Next: next, Blend: between.mix(time)})
			for _, socket := range bake.Sockets {
				var got transform
				got.compose(&transform{matrix: matrixOfRows(played.Joints[*socket.Joint])}, &transform{matrix: matrixOfRows(*socket.Offset)}, false)
				want := truth.worldOf(socket.Node)
				off, turned := apart(got.matrix, &want.matrix)
				lever := reach / max(rest.worldOf(socket.Node).stretch, leastStretch)
				if allowed := bake.Rig.MaxError + want.originErr + lever*want.linearErr; !(off <= allowed && lever*turned <= allowed) {
					return s.failure(socket, frame, off, turned)
				}
			}
		}
	}
	return nil
}
