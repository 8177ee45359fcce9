package baseline_test

import (
	"slices"
	"testing"

	"github.com/driftgate/driftgate/baseline"
)

func TestALookUpFindsOnlyItsOwnPath(t *testing.T) {
	t.Parallel()
	// The rows are out of order, as after a merge by hand.
	rows := parse(t, head+"lib/b.c\t"+idB+"\nsrc/a.c\t"+idA+"\nlib/a.cc\t"+idA+"\n")
	if row, found := rows.Row("lib/a.c"); found {
		t.Errorf("lib/a.c has the row %+v", row)
	}
	var paths []string
	for row := range rows.Rows("lib/") {
		paths = append(paths, row.Path)
	}
	if !slices.Equal(paths, []string{"lib/a.cc", "lib/b.c"}) {
		t.Errorf("below lib are %q", paths)
	}
}

func TestEditsAddUpAndLeaveTheOriginalAlone(t *testing.T) {
	t.Parallel()
	a, b := mirror("a", regular("aa")), mirror("b", regular("bb"))
	first := parse(t, head+"c\t"+idA+"\n").With([]baseline.Row{a}, []string{"c"})
	second := first.With([]baseline.Row{b}, nil)
	if !slices.Equal(rowsOf(first), []baseline.Row{a}) || !slices.Equal(rowsOf(second), []baseline.Row{a, b}) {
		t.Errorf("first %+v, then %+v", rowsOf(first), rowsOf(second))
	}
}

func TestEveryKindButTwoNeedsAReason(t *testing.T) {
	t.Parallel()
	for kind, want := range map[baseline.Kind]bool{
		baseline.Mirror: false, baseline.Unreviewed: false,
		baseline.Patch: true, baseline.Header: true, baseline.Whitespace: true, baseline.Omitted: true, baseline.Local: true, baseline.Deferred: true,
	} {
		if kind.NeedsReason() != want {
			t.Errorf("%s needs a reason: %t", kind, !want)
		}
	}
}
