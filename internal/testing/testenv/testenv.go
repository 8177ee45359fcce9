// Package testenv finds the outside programs that some tests need, and makes hostile text for the tests of output.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const requireTools = "DRIFTGATE_REQUIRE_TOOLS"

// Program returns the absolute path of the program that envVar names or, if
// that is empty, of the first of names on PATH. Without one it skips the test
// and says so, or fails it when DRIFTGATE_REQUIRE_TOOLS=1.
func Program(t testing.TB, envVar string, names ...string) string {
	t.Helper()
	why := fmt.Sprintf("no %s on PATH, and %s is not set", strings.Join(names, " or "), envVar)
	if chosen := os.Getenv(envVar); chosen != "" {
		names = []string{chosen}
		why = fmt.Sprintf("%s names %s, which is not a program", envVar, chosen)
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			if absolute, err := filepath.Abs(path); err == nil {
				return absolute
			}
		}
	}
	skipOrFail(t, why)
	return ""
}

// skipOrFail skips the test for want of something and says so, or fails it when DRIFTGATE_REQUIRE_TOOLS=1.
func skipOrFail(t testing.TB, why string) {
	t.Helper()
	if os.Getenv(requireTools) == "1" {
		t.Fatalf("%s (%s=1 forbids skipping)", why, requireTools)
	}
	// The reason given to Skip shows only under -v.
	fmt.Fprintf(os.Stderr, "SKIPPED %s: %s\n", t.Name(), why)
	t.Skip(why)
}
