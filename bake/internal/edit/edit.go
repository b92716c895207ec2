// Package edit turns a loaded scene into the one that is baked: it picks, cuts, renames,
// merges and closes clips, takes out root motion, and leaves plain keys that the kernels sample like any others.
package edit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// editor keeps the warnings of one edit.
type editor struct {
	source   *scene.Scene
	size     func() float64 // of the model at rest
	warnings []string
}

// Clips returns a scene with just the clips that a request asks for, in its order.
func Clips(source *scene.Scene, request *vat.Options) (*scene.Scene, error) {
	e := &editor{source: source, size: sync.OnceValue(func() float64 { return pack.BoxOf(source.RestPose().Positions).Diagonal() })}
	picks, err := e.pick(request.Clips)
	if err == nil && request.MergeClips {
		picks, err = e.merge(picks)
	} else if err == nil {
		e.suggestMerging(picks)
	}
	if err != nil {
		return nil, err
	}
	edited := *source
	edited.Clips = nil
	for _, p := range picks {
		clip, cutErr := e.cut(p)
		edited.Clips, err = append(edited.Clips, clip), cmp.Or(err, cutErr)
	}
	if err = cmp.Or(err, checkNames(picks), e.markLoops(edited.Clips, request.CloseLoops), e.addEvents(edited.Clips, picks, request.Events)); err != nil {
		return nil, err
	}
	if err := e.takeRootMotion(&edited); err != nil {
		return nil, err
	}
	for i := 0; i < len(edited.Clips) && source.Cache == nil; i++ { // whose frames are closed as they are read
		e.flatten(&edited.Clips[i])
	}
	edited.Warnings = slices.Concat(source.Warnings, e.warnings)
	return &edited, nil
}

func (e *editor) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, warning) {
		e.warnings = append(e.warnings, warning)
	}
}

func refuse(field, format string, args ...any) error {
	return &fault.Error{Kind: fault.Input, Field: field, Err: fmt.Errorf(format, args...)}
}

// flatten applies a clip's corrections and its closing.
func (e *editor) flatten(clip *scene.Clip) {
	clip.Channels = slices.Clone(clip.Channels)
	for i := range clip.Channels {
		channel := &clip.Channels[i]
		switch fix := channel.Correction; {
		case clip.Closing > 0 && changes(channel) && isStepped(channel):
			*channel = stepBack(corrected(*channel), clip)
		case clip.Closing > 0 && changes(channel):
			*channel = fitted(channel, e.closed(channel, clip), clip)
		case fix != nil && fix.Above != nil:
			*channel = fitted(channel, motionOf(channel), clip)
		default:
			*channel = corrected(*channel)
		}
	}
	clip.Closing, clip.Lender = 0, nil
}

func (e *editor) describe(node int) string {
	if name := e.source.Nodes[node].Name; name != "" {
		return fmt.Sprintf("%q", name)
	}
	return fmt.Sprintf("nodes[%d]", node)
}
