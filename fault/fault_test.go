package fault_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/vatbake/vatbake/fault"
)

func TestErrorsAsGivesKindAndField(t *testing.T) {
	cause := fault.Input.Errorf("‹maxSize› is too small for ‹fps› %d", 60)
	for name, c := range map[string]struct {
		err   error
		kind  fault.Kind
		field string
	}{
		"the first field":       {cause, fault.Input, "maxSize"},
		"no field":              {fault.Check.Errorf("wrong"), fault.Check, ""},
		"wrapped by fmt":        {fmt.Errorf("fox.glb: %w", cause), fault.Input, "maxSize"},
		"joined":                {errors.Join(fs.ErrClosed, cause), fault.Input, "maxSize"},
		"Wrap keeps a kind":     {fault.System.Wrap(fmt.Errorf("baking: %w", cause)), fault.Input, "maxSize"},
		"Wrap gives a kind":     {fault.System.Wrap(errors.New("try ‹adapter› cpu")), fault.System, "adapter"},
		"Errorf keeps a field":  {fault.Check.Errorf("with ‹mode› bone: %w", cause), fault.Check, "maxSize"},
		"a user's name is none": {fault.Input.Errorf("a/‹mode›.glb has no clip %q for ‹clips›", "the ‹fps› test"), fault.Input, "clips"},
	} {
		var got *fault.Error
		if !errors.As(c.err, &got) || got.Kind != c.kind || got.Field != c.field || fault.KindOf(c.err) != c.kind {
			t.Errorf("%s: got %#v, want kind %d and field %q", name, got, c.kind, c.field)
		}
	}
}

func TestTheCauseAndItsTextAreKept(t *testing.T) {
	if err := fault.Input.Wrap(fs.ErrNotExist); !errors.Is(err, fs.ErrNotExist) || err.Error() != fs.ErrNotExist.Error() {
		t.Errorf("got %v", err)
	}
	if err := fault.Input.Wrap(nil); err != nil {
		t.Errorf("nil became %v", err)
	}
}

func TestKindOfOtherErrors(t *testing.T) {
	if got := fault.KindOf(fs.ErrPermission); got != fault.System {
		t.Errorf("an error without a kind is %d", got)
	}
	if got := fault.KindOf(fault.Input.Errorf("reading: %w", context.Canceled)); got != fault.Interrupted {
		t.Errorf("a cancellation is %d", got)
	}
}
