package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the pages of the manual that show what the program prints")

func TestCommandReferenceIsTheHelp(t *testing.T) {
	const path = "../../docs/reference/commands.md"
	var want strings.Builder
	want.WriteString("# Commands\n\nThis page is the output of `--help`. Flags may stand before or after arguments.\n" +
		"Regenerate it with `go test ./cmd/driftgate -run CommandReference -update`.\n")
	for _, topic := range helpTopics(t.Context()) {
		if !strings.Contains(topic.text, "Examples:\n") {
			t.Errorf("%s --help has no example", topic.name)
		}
		fmt.Fprintf(&want, "\n## %s\n\n```text\n%s\n```\n", topic.name, topic.text)
	}
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want.String() {
		t.Errorf("%s is not what --help prints (%v); run this test with -update", path, err)
	}
}
