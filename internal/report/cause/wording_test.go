package cause

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"testing"
)

// The table panics at a cause that it lacks, which no compiler sees.
func TestEveryCauseHasItsWording(t *testing.T) {
	t.Parallel()
	declared, err := parser.ParseFile(token.NewFileSet(), "cause.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var table []byte
	for _, name := range []string{"wording.go", "details.go"} {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		table = append(table, content...)
	}
	var names []*ast.Ident
	ast.Inspect(declared, func(node ast.Node) bool {
		switch spec := node.(type) {
		case *ast.ValueSpec:
			names = append(names, spec.Names...)
		case *ast.TypeSpec:
			if _, isStruct := spec.Type.(*ast.StructType); isStruct {
				names = append(names, spec.Name)
			}
		}
		return true
	})
	if len(names) == 0 {
		t.Fatal("no cause was found")
	}
	for _, name := range names {
		if !regexp.MustCompile(`(case |\t)` + name.Name + `:`).Match(table) {
			t.Errorf("%s has no wording", name)
		}
	}
}

func TestAdviceIsThatOfTheFirstCauseWithAny(t *testing.T) {
	t.Parallel()
	causes := []Cause{PatchConflicts{Patch: "1.patch"}, Conflicts{Marked: 2}, Overruled{LooksOmitted}}
	for subject, want := range map[Subject]string{
		{Path: "a b.c"}:                      "resolve the markers, then driftgate record 'a b.c'",
		{Path: "a b.c", Placeholder: "PATH"}: "resolve the markers, then driftgate record PATH",
		{Path: "a.c", Pick: "Picked 1: It"}:  "resolve the markers, then driftgate record a.c --add-reason 'Picked 1: It'",
	} {
		if _, next := subject.Words(causes...); next != want {
			t.Errorf("got %q, want %q", next, want)
		}
	}
}
