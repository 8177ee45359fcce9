package workspace

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/source"
)

func TestUpstreamsThatShareASourceShareAQueue(t *testing.T) {
	t.Parallel()
	var config strings.Builder
	for i, u := range []struct{ keys, to string }{
		{"url = 'https://h/a'", "0"},
		{"url = 'https://h/b'", "1"},
		{"url = '../here'", "2"},
		{"url = 'https://h/c'", "shared"},
		{"url = 'https://h/a'", "shared"}, // It joins the queues of 0 and 3.
		{"url = 'https://h/b'\narchive = 'https://h/b.zip'", "5"},
		{"same_repository = true", "6"},
		{"url = 'https://h/d'", "shared/inner"}, // Those around it read its tree.
	} {
		fmt.Fprintf(&config, "[[upstream]]\nname = 'u%d'\nbaseline = 'b%[1]d'\n%s\n[[upstream.map]]\nto = %q\n", i, u.keys, u.to)
	}
	scopes, err := drift.ParseConfig([]byte(config.String()), nil)
	if err != nil {
		t.Fatal(err)
	}
	w := &Workspace{Scopes: scopes, AllScopes: scopes}
	if got := fmt.Sprint(w.queues()); got != "[[0 3 4 7] [1 5] [2 6]]" {
		t.Errorf("got %s", got)
	}
	w.options.Connect = func(string) (source.Source, error) { return nil, ErrNoConfig }
	if got := w.queues(); len(got) != 1 {
		t.Errorf("with a Connect, got %v", got)
	}
}
