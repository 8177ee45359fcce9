package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// mutant is one fault that can be switched on in the instrumented source.
type mutant struct {
	place  token.Position
	source string // The condition or statement.
	change string
}

func (m mutant) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", m.place.Filename, m.place.Line, m.change, m.source)
}

// insertion is text to put before the byte at an offset.
type insertion struct {
	offset int
	text   string
}

// instrumenter rewrites a file so that one build holds all of its mutants, each behind a call of mutated.
type instrumenter struct {
	files      *token.FileSet
	source     string
	mutants    []mutant // A mutant's number is its index.
	insertions []insertion
	conditions map[ast.Expr]bool
}

// instrument returns the new source of a file, and the earlier mutants with its own added.
func instrument(name, source string, earlier []mutant) (string, []mutant, error) {
	in := instrumenter{files: token.NewFileSet(), source: source, mutants: earlier, conditions: map[ast.Expr]bool{}}
	file, err := parser.ParseFile(in.files, name, source, parser.SkipObjectResolution)
	if err != nil {
		return "", nil, err
	}
	ast.Inspect(file, in.visit)
	slices.SortStableFunc(in.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var rewritten strings.Builder
	copied := 0
	for _, insertion := range in.insertions {
		rewritten.WriteString(source[copied:insertion.offset] + insertion.text)
		copied = insertion.offset
	}
	return rewritten.String() + source[copied:], in.mutants, nil
}

func (in *instrumenter) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GenDecl:
		return node.Tok == token.VAR
	case *ast.IfStmt:
		in.condition(node.Cond)
	case *ast.SwitchStmt:
		if node.Tag == nil {
			for _, clause := range node.Body.List {
				in.condition(clause.(*ast.CaseClause).List...)
			}
		}
	case *ast.BinaryExpr:
		if isLogical(node) || isComparison(node) {
			in.condition(node)
		}
	case *ast.BlockStmt:
		in.statements(node.List)
	case *ast.CaseClause:
		in.statements(node.Body)
	}
	return true
}

func isLogical(e *ast.BinaryExpr) bool    { return e.Op == token.LAND || e.Op == token.LOR }
func isComparison(e *ast.BinaryExpr) bool { return e.Op.Precedence() == token.EQL.Precedence() }

// condition makes each term of a condition true, and false, and moves the boundary of an ordering by one.
func (in *instrumenter) condition(expressions ...ast.Expr) {
	for _, e := range expressions {
		e = ast.Unparen(e)
		binary, isBinary := e.(*ast.BinaryExpr)
		if isBinary && isLogical(binary) {
			in.condition(binary.X, binary.Y)
			continue
		}
		// A test cannot make most reads fail, so the passing on of errors would drown the rest.
		if text := in.text(e); in.conditions[e] || text == "err != nil" || text == "err == nil" {
			continue
		}
		in.conditions[e] = true
		before := fmt.Sprintf("(%s || ", in.add(e, "always true"))
		before += fmt.Sprintf("!%s && (", in.add(e, "always false"))
		after := "))"
		if isBinary && binary.Op != token.EQL && binary.Op != token.NEQ {
			// Where the two sides are equal, the answer flips.
			after = fmt.Sprintf(") != (%s && %s == %s))", in.add(e, "off by one"), in.text(binary.X), in.text(binary.Y))
		}
		in.wrap(e, before, after)
	}
}

// statements leaves out each statement that the compiler can do without.
func (in *instrumenter) statements(list []ast.Stmt) {
	for _, statement := range list {
		optional := false
		switch s := statement.(type) {
		case *ast.AssignStmt:
			optional = s.Tok != token.DEFINE
		case *ast.ExprStmt:
			optional = !strings.HasPrefix(in.text(s), "panic(")
		case *ast.IncDecStmt, *ast.DeferStmt:
			optional = true
		}
		if optional {
			in.wrap(statement, "if !"+in.add(statement, "left out")+" { ", " }")
		}
	}
}

// add notes a mutant, and returns the expression that tells whether it is on.
func (in *instrumenter) add(node ast.Node, change string) string {
	firstLine, _, _ := strings.Cut(in.text(node), "\n")
	in.mutants = append(in.mutants, mutant{in.files.Position(node.Pos()), firstLine, change})
	return fmt.Sprintf("mutated(%d)", len(in.mutants)-1)
}

func (in *instrumenter) wrap(node ast.Node, before, after string) {
	in.insertions = append(in.insertions, insertion{in.offset(node.Pos()), before})
	// Nodes are visited from the outside in, and of two that end together, the inner one closes first.
	in.insertions = slices.Insert(in.insertions, 0, insertion{in.offset(node.End()), after})
}

func (in *instrumenter) offset(pos token.Pos) int { return in.files.Position(pos).Offset }

func (in *instrumenter) text(node ast.Node) string {
	return in.source[in.offset(node.Pos()):in.offset(node.End())]
}
