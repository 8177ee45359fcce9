package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyWhatNoTestNoticesSurvives(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"go.mod": "module example\n\ngo 1.22\n",
		"p/p.go": `package p

var calls int

func Clamp(n int, on bool) int {
	calls++
	if on && n > 9 {
		n = 0
	}
	return n
}
`,
		"p/p_test.go": `package p

import "testing"

func TestClamp(t *testing.T) {
	if Clamp(10, true) != 0 || Clamp(5, true) != 5 {
		t.Fail()
	}
}
`,
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var report strings.Builder
	if err := (options{}).measure(t.Context(), "p", &report); err != nil {
		t.Fatal(err)
	}
	const want = "p/p.go:6: left out: calls++\np/p.go:7: always true: on\np/p.go:7: off by one: n > 9\np: killed 4 of 7 tried, out of 7 mutants\n"
	if report.String() != want {
		t.Errorf("got\n%swant\n%s", &report, want)
	}
}
