package apicheck

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module  = "github.com/driftgate/driftgate"
	listing = "../../../testdata/api.txt"
)

var update = flag.Bool("update", false, "add new names to the listing; none is ever taken out")

func TestExportedNamesStay(t *testing.T) {
	content, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	exported := exportedAPI(t)
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("gone or changed, which breaks programs that use it: %s", line)
		}
	}
	added := slices.DeleteFunc(exported, func(line string) bool { return slices.Contains(promised, line) })
	if *update {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		if err := os.WriteFile(listing, []byte(strings.Join(all, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range added {
		t.Errorf("new; if it is to stay for ever, run this test with -update: %s", line)
	}
}

func exportedAPI(t *testing.T) []string {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", "./...")
	list.Dir, list.Stderr = "../../..", os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	var public []string
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		files[fields[0]] = fields[2]
		if fields[2] != "" && !strings.Contains(fields[0], "/internal/") && fields[1] != "main" {
			public = append(public, fields[0])
		}
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	api := &lister{t: t, seen: map[types.Object]bool{}}
	for _, path := range public {
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			api.object(pkg.Scope().Lookup(name))
		}
	}
	return api.lines
}

// lister also follows the internal types that a public name leads to, since programs can use those too.
type lister struct {
	t     *testing.T
	seen  map[types.Object]bool
	lines []string
}

func (l *lister) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *lister) object(o types.Object) {
	if !o.Exported() || l.seen[o] {
		return
	}
	l.seen[o] = true
	name := o.Pkg().Name() + "." + o.Name()
	switch named, isNamed := o.Type().(*types.Named); o := o.(type) {
	case *types.Const:
		l.add("%s const %s = %s", name, l.spell(o.Type()), o.Val().ExactString())
	case *types.TypeName:
		if isNamed {
			l.named(name, named)
		} else {
			l.add("%s = %s", name, l.spell(o.Type()))
		}
	default:
		l.add("%s %s", name, l.spell(o.Type()))
	}
}

func (l *lister) named(name string, named *types.Named) {
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		l.add("%s struct", name)
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				l.add("%s", strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, field.Name(), l.spell(field.Type()), underlying.Tag(i))))
			}
		}
	case *types.Interface:
		// One line, because a new method breaks every implementation.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+" "+l.spell(method.Type()))
		}
		l.add("%s interface { %s }", name, strings.Join(methods, "; "))
	default:
		l.add("%s %s", name, l.spell(underlying))
	}
	for method := range named.Methods() {
		if method.Exported() {
			_, byPointer := method.Signature().Recv().Type().(*types.Pointer)
			l.add("%s.%s %s%s", name, method.Name(), l.spell(method.Type()), map[bool]string{true: " on a pointer"}[byPointer])
		}
	}
}

// spell writes a type without the names of parameters, which are no promise.
func (l *lister) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Signature:
		list := func(tuple *types.Tuple) string {
			var parts []string
			for variable := range tuple.Variables() {
				parts = append(parts, l.spell(variable.Type()))
			}
			return strings.Join(parts, ", ")
		}
		return fmt.Sprintf("func(%s%s) (%s)", list(t.Params()), map[bool]string{true: "..."}[t.Variadic()], list(t.Results()))
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Named:
		if pkg := t.Obj().Pkg(); pkg != nil && strings.HasPrefix(pkg.Path(), module) {
			l.object(t.Obj())
		} else if pkg != nil && strings.Contains(pkg.Path(), ".") {
			l.t.Errorf("the API exposes %s, a type of a dependency", t)
		}
	}
	return types.TypeString(types.Unalias(t), (*types.Package).Name)
}

func TestEveryTypeInASignatureCanBeNamed(t *testing.T) {
	exported := exportedAPI(t)
	for _, line := range exported {
		name, _, _ := strings.Cut(line, " ")
		isInternalType := strings.HasPrefix(name, "object.") && strings.Count(name, ".") == 1
		hasAlias := slices.ContainsFunc(exported, func(other string) bool { return strings.HasSuffix(other, " = "+name) })
		if isInternalType && !hasAlias {
			t.Errorf("a caller cannot name %s; give it an alias", name)
		}
	}
}
