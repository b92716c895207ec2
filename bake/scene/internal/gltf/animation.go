package gltf

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

func (r *reader) clip(place string, doc *docAnimation) source.Clip {
	clip := source.Clip{Place: place, Name: doc.Name, Events: r.events(place, doc.Extras)}
	for i, from := range doc.Channels {
		at := source.At(place+".channels", i)
		sampler, keys := entry(r, at+".sampler", from.Sampler, "samplers", doc.Samplers)
		keys = place + "." + keys
		channel := source.Channel{
			Place: at + ".target", KeysPlace: keys, Path: from.Target.Path, Interpolation: cmp.Or(sampler.Interpolation, "LINEAR"),
			Times: r.ref(keys+".input", sampler.Input), Values: r.ref(keys+".output", sampler.Output),
		}
		switch {
		case from.Target.Path == "pointer":
			clip.Channels = append(clip.Channels, r.pointed(channel, from.Target.Extensions.Pointer.Pointer)...)
			continue
		case from.Target.Node == nil:
			channel.Skip = "they name no node"
		default:
			channel.Node = int(*from.Target.Node)
		}
		clip.Channels = append(clip.Channels, channel)
	}
	return clip
}

var pointerSyntax = regexp.MustCompile(`^/(nodes|meshes)/(\d{1,9})/(?:(translation|rotation|scale)|(weights)(?:/(\d{1,9}))?|extensions/KHR_node_visibility/(visible))$`)

// pointed returns the channels that a KHR_animation_pointer stands for.
func (r *reader) pointed(channel source.Channel, pointer string) (channels []source.Channel) {
	fields := pointerSyntax.FindStringSubmatch(pointer)
	if fields == nil || fields[1] == "meshes" && fields[4] == "" {
		channel.Skip = "KHR_animation_pointer is baked only for transforms, morph weights and visibility"
		return []source.Channel{channel}
	}
	index, _ := strconv.Atoi(fields[2]) // it has at most nine digits
	if weight, err := strconv.Atoi(fields[5]); err == nil {
		channel.Weight = &weight
	}
	if channel.Node, channel.Path = index, cmp.Or(fields[3], fields[4], fields[6]); fields[1] == "nodes" {
		return []source.Channel{channel}
	}
	r.Spend(channel.Place, len(r.Nodes))
	for i := 0; i < len(r.Nodes) && r.Err == nil; i++ {
		if node := r.Nodes[i]; node.Mesh != nil && int(*node.Mesh) == index {
			channel.Node = i
			channels = append(channels, channel)
		}
	}
	return channels
}
