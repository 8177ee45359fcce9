package evidence

import (
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestWhichChangesAnEditBearsOn(t *testing.T) {
	const fix, ours = "int checked = clamp(length);", "int ours;"
	text := func(edits gittest.Lines) []byte { return []byte(gittest.Source("a", edits)) }
	for name, c := range map[string]struct {
		base, copy             gittest.Lines
		meets, follows, undoes bool
	}{
		"far away":                     {nil, gittest.Lines{30: ours}, false, false, false},
		"beside it":                    {nil, gittest.Lines{6: ours}, true, false, false},
		"its line in another place":    {nil, gittest.Lines{30: fix}, true, true, false},
		"taking it back":               {gittest.Lines{5: fix}, nil, true, false, true},
		"what upstream made of it":     {gittest.Lines{5: "int reworded;"}, gittest.Lines{5: "}"}, true, false, true},
		"the line that upstream moved": {gittest.Lines{30: fix}, gittest.Lines{30: "}"}, true, false, true},
	} {
		edited, err := NewEdited(text(c.base), text(c.copy))
		if err != nil {
			t.Fatal(err)
		}
		meets, _ := edited.Meets(text(nil), text(gittest.Lines{5: fix}))
		follows, _ := edited.Follows(text(nil), text(gittest.Lines{5: fix}))
		undoes, _ := edited.Undoes(text(nil), text(gittest.Lines{5: fix}))
		if meets != c.meets || follows != c.follows || undoes != c.undoes {
			t.Errorf("%s: it meets the change: %t, follows it: %t, and undoes it: %t", name, meets, follows, undoes)
		}
	}
}
