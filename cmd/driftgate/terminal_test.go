package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestProgressKeepsToOneLineAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	var screen strings.Builder
	line := &progressLine{out: &screen, width: 12}
	out := belowProgress{line, &screen}
	fmt.Fprint(line, "Searching the history\n")
	fmt.Fprint(line, "\rReading: 1\x1b[K")
	fmt.Fprintln(out, "one")
	fmt.Fprintln(out, "two")
	line.erase()
	if got, want := strings.ReplaceAll(screen.String(), eraseLine, "|"), "|Searching t|Reading: 1|one\ntwo\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
