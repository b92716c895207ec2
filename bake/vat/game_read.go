package vat

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
)

// How many numbers of the tracks one frame of a socket takes, and one key of root motion.
const (
	SocketNumbers     = 12
	RootMotionNumbers = 4
)

// trackNumbers returns how many numbers the manifest points at.
func (m *Manifest) trackNumbers() (end int) {
	for _, socket := range m.Sockets {
		if socket.First != nil {
			end = max(end, *socket.First+SocketNumbers*m.Frames())
		}
	}
	for _, clip := range m.Clips {
		if track := clip.Game().RootMotion; track != nil {
			end = max(end, track.First+RootMotionNumbers*track.Keys)
		}
	}
	return end
}

// Game returns the clip's events and root motion, which may be none.
func (c *Clip) Game() ClipGame { return *cmp.Or(c.ClipGame, &ClipGame{}) }

// ReadTracks returns the numbers that sockets and root motion point into.
func (b *Bake) ReadTracks() ([]float32, error) {
	if b.Tracks == "" {
		return nil, nil
	}
	file, size, err := b.openFile(b.Tracks)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if want := 4 * int64(b.trackNumbers()); size != want {
		return nil, fault.Check.Errorf("%s has %d bytes, and the manifest's sockets and root motion take %d", file.Name(), size, want)
	}
	numbers := make([]float32, size/4)
	return numbers, fault.System.Wrap(binary.Read(file, binary.LittleEndian, numbers))
}

func (m *Manifest) validateGame() (err error) {
	for i, socket := range m.Sockets {
		switch field := fmt.Sprintf("sockets[%d].", i); {
		case m.Rig != nil && socket.Joint != nil && socket.Offset != nil && socket.First == nil:
			err = cmp.Or(err, inRange(field+"joint", *socket.Joint, 0, len(m.Rig.Nodes)-1))
		case m.Rig == nil && socket.First != nil:
			err = cmp.Or(err, inRange(field+"first", *socket.First, 0, maxCount))
		default:
			return fmt.Errorf("sockets[%d] needs joint and offset in a rig, and otherwise first", i)
		}
	}
	for i, clip := range m.Clips {
		game, field := clip.Game(), fmt.Sprintf("clips[%d].", i)
		for _, event := range game.Events {
			err = cmp.Or(err, inRange(field+"events.time", event.Time, 0, clip.Duration))
		}
		if track := game.RootMotion; track != nil {
			err = cmp.Or(err, inRange(field+"rootMotion.first", track.First, 0, maxCount), inRange(field+"rootMotion.keys", track.Keys, 1, maxCount))
		}
	}
	if err == nil && (m.Tracks == "") != (m.trackNumbers() == 0) {
		return errors.New("tracks must name a file just when sockets or root motion point into it")
	}
	return cmp.Or(err, inRange("the number of switches", len(m.Switches), 0, schema.MaxSwitches))
}
