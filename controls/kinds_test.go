package controls_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
)

// outcomeError names the controls that gave no evidence.
func outcomeError(t *testing.T, compare controls.Comparator, in drift.Input) string {
	t.Helper()
	result, err := compare(in)
	if err != nil {
		t.Fatal(err)
	}
	ran, err := controls.Run(compare, in, result)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, control := range ran {
		if control.Result != controls.Red {
			names = append(names, control.Name)
		}
	}
	return strings.Join(names, " ")
}

// Each comparison here is blind to one kind of copy only, so that no other control sees it.
func TestEachKindHasAControlOfItsOwn(t *testing.T) {
	t.Parallel()
	const patch = "--- a/q.c\n+++ b/q.c\n@@ -1 +1 @@\n-q\n+patched\n"
	const generate = "[[upstream.map]]\n[[upstream.generate]]\ninputs = ['a.c']\noutputs = ['z.h']\nrun = ['join']"
	output := []entry{plain("z.h", "", "made", "")}
	for name, c := range map[string]struct {
		config  string
		entries []entry
		blind   func(*drift.Path) bool
		broken  string
	}{
		"a rename": {
			"[[upstream.map]]\nrename = { 'z.c' = 'z.cpp' }", []entry{plain("z.c", "z", "", ""), plain("z.cpp", "", "z", baseline.Local)},
			func(p *drift.Path) bool { return p.Name != p.Source }, "upstream-edit-renamed",
		},
		"a patch": {
			"[[upstream.transform]]\npatches = '*.patch'", []entry{plain("q.c", "q\n", "patched\n", baseline.Mirror), plain("ours.patch", "", patch, "")},
			func(p *drift.Path) bool { return p.Name == "q.c" && p.Finding == drift.PremiseFailed }, "lost-patch",
		},
		"a generator's input": {generate, output, func(p *drift.Path) bool { return p.InScope() && !p.HasOriginal() && p.Behind() }, "generator-input"},
		"a generated file":    {generate, output, func(p *drift.Path) bool { return p.InScope() && !p.HasOriginal() && !p.Behind() }, "generated-edit"},
	} {
		in := input(t, c.config, false, slices.Concat(standard, c.entries)...)
		var err error
		if in.Scope, err = in.Scope.WithPatches(in.Downstream); err != nil {
			t.Fatal(err)
		}
		if got := outcomeError(t, drift.Compare, in); got != "" {
			t.Errorf("%s: with a sound comparison, %s did not go red", name, got)
		}
		if got := outcomeError(t, blindWhere(c.blind), in); got != c.broken {
			t.Errorf("%s: the blind comparison broke %q, want %q", name, got, c.broken)
		}
	}
}
