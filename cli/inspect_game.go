package cli

import (
	"fmt"
	"strings"
)

func printGame(t *terminal, e *inspection) {
	for _, socket := range e.Sockets {
		t.say("  socket %s, on node %d", socket.Name, socket.Node)
	}
	for _, clip := range e.Clips {
		var events []string
		for _, event := range clip.Events {
			events = append(events, fmt.Sprintf("%s at %.4g s", event.Name, event.Time))
		}
		if events != nil {
			t.say("  events of %s: %s", clip.Name, strings.Join(events, ", "))
		}
	}
	if e.Clips[0].RootMotion != nil {
		t.say("  root motion of %s, as a track for each clip", e.RootMotion)
	}
	if e.Tint != nil {
		t.say("  tint on the mesh's primitives %v", e.Tint)
	}
	for _, part := range e.Switches {
		t.say("  switch %s, for the mesh's primitives %v", part.Name, part.Primitives)
	}
}
