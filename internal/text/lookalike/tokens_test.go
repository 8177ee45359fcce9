package lookalike

import (
	"go/scanner"
	"go/token"
	"math/rand/v2"
	"slices"
	"testing"
)

// Go's own scanner is the judge of what is a comment.
func TestBodyKeepsEveryGoToken(t *testing.T) {
	pieces := []string{"/*", "*/", "//", "/", "*", "\n", "\n", "\n", "\r\n", "\r", " ", "x", `\`, `"`, "#"}
	random := rand.New(rand.NewPCG(1, 1))
	shortened := 0
	for range 50_000 {
		var content []byte
		for range random.IntN(12) {
			content = append(content, pieces[random.IntN(len(pieces))]...)
		}
		body := Body("a.go", content)
		if !slices.Equal(goTokens(body), goTokens(content)) {
			t.Fatalf("%q became %q", content, body)
		}
		if len(body) < len(content) {
			shortened++
		}
	}
	if shortened < 5000 {
		t.Errorf("only %d cases had a header", shortened)
	}
}

func goTokens(source []byte) []string {
	var s scanner.Scanner
	var tokens []string
	onError := func(_ token.Position, message string) { tokens = append(tokens, message) }
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, onError, 0)
	for {
		_, kind, literal := s.Scan()
		if kind == token.EOF {
			return tokens
		}
		tokens = append(tokens, kind.String()+literal)
	}
}
