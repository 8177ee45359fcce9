package evidence

import (
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestWhichChangesAnEditBearsOn(t *testing.T) {
	const fix, ours = "int checked = clamp(length);", "int ours;"
	text := func(edits gittest.Lines) []byte { return []byte(gittest.Source("a", edits)) }
	for name, c := range map[string]struct {
		base, copy     gittest.Lines
		meets, follows bool
	}{
		"far away":                     {nil, gittest.Lines{30: ours}, false, false},
		"beside it":                    {nil, gittest.Lines{6: ours}, true, false},
		"its line in another place":    {nil, gittest.Lines{30: fix}, true, true},
		"taking it back":               {gittest.Lines{5: fix}, nil, true, false},
		"what upstream made of it":     {gittest.Lines{5: "int reworded;"}, gittest.Lines{5: "}"}, true, false},
		"the line that upstream moved": {gittest.Lines{30: fix}, gittest.Lines{30: "}"}, true, false},
	} {
		edited, err := NewEdited(text(c.base), text(c.copy))
		if err != nil {
			t.Fatal(err)
		}
		meets, _ := edited.Meets(text(nil), text(gittest.Lines{5: fix}))
		follows, _ := edited.Follows(text(nil), text(gittest.Lines{5: fix}))
		if meets != c.meets || follows != c.follows {
			t.Errorf("%s: it meets the change: %t, and follows it: %t", name, meets, follows)
		}
	}
}
