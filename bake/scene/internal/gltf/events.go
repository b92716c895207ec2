package gltf

import (
	"encoding/json"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// events reads an animation's extras.events. Extras are anyone's, so another form is no error.
func (r *reader) events(place string, extras json.RawMessage) (events []source.Event) {
	var own struct{ Events json.RawMessage }
	if json.Unmarshal(extras, &own) != nil || own.Events == nil {
		return nil
	}
	var list []struct {
		Name string
		Time *number
	}
	understood := json.Unmarshal(own.Events, &list) == nil
	for i := 0; i < len(list) && understood; i++ {
		if understood = list[i].Name != "" && list[i].Time != nil; understood {
			events = append(events, source.Event{Name: source.Printable(list[i].Name), Time: float64(*list[i].Time)})
		}
	}
	if !understood {
		r.Warnf(`%s.extras.events is left out; write a list such as [{"name": "step", "time": 0.3}], or use ‹events›`, place)
		return nil
	}
	return events
}
