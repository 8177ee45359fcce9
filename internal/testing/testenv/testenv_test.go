package testenv_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/testenv"
)

// recorder notes how a test would have ended.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Skip(args ...any) {
	r.outcome = "skip: " + fmt.Sprint(args...)
	runtime.Goexit()
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.outcome = "fail: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestProgram(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir, name := filepath.Split(self)
	const absent = "no first or second on PATH, and TOOL is not set"
	for _, c := range []struct {
		name, variable, require string
		names                   []string
		outcome, printed        string
	}{
		{name: "path", names: []string{"first", name}, outcome: self},
		{name: "variable", variable: self, names: []string{"first"}, outcome: self},
		{name: "absent", names: []string{"first", "second"},
			outcome: "skip: " + absent, printed: "SKIPPED TestProgram/absent: " + absent + "\n"},
		{name: "required", require: "1", names: []string{"first", "second"},
			outcome: "fail: " + absent + " (DRIFTGATE_REQUIRE_TOOLS=1 forbids skipping)"},
		{name: "wrong variable", variable: "typo", require: "1", names: []string{name},
			outcome: "fail: TOOL names typo, which is not a program (DRIFTGATE_REQUIRE_TOOLS=1 forbids skipping)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("PATH", dir)
			t.Setenv("TOOL", c.variable)
			t.Setenv("DRIFTGATE_REQUIRE_TOOLS", c.require)
			r := &recorder{TB: t}
			printed := stderrOf(t, func() { r.outcome = testenv.Program(r, "TOOL", c.names...) })
			if r.outcome != c.outcome || printed != c.printed {
				t.Errorf("got %q and printed %q, want %q and %q", r.outcome, printed, c.outcome, c.printed)
			}
		})
	}
}

// stderrOf runs work in a goroutine of its own, which work may exit.
func stderrOf(t *testing.T, work func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	original, done := os.Stderr, make(chan struct{})
	os.Stderr = file
	go func() {
		defer close(done)
		work()
	}()
	<-done
	os.Stderr = original
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	printed, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(printed)
}
