package threeway_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/merge"
	"github.com/driftgate/driftgate/internal/threeway"
)

func TestMergeOfData(t *testing.T) {
	// We write in place of OURS, and upstream in place of THEIRS. It also makes a sound edit at the end.
	const (
		json = "{\n\"deps\": [{\nOURS\"a\": 1,\n\"b\": 2,\n\"c\": 3,\nTHEIRS\"d\": 4\n}],\n\"e\": {\"x\": 1e999},\n\"f\": 6,\n\"last\": OLD\n}\n"
		yaml = "kind: first\n---\ndeps:\nOURS  a: &one 1\n  b: !Ref 2\n  c: *one\nTHEIRS  d: 4\ne: 5\nf: 6\nlast: OLD\n"
		toml = "[deps]\nOURSa = 1\nb = 2\nc = 3\nTHEIRSd = 4\ne = 5\nf = 6\nlast = OLD\n"
	)
	for name, c := range map[string]struct {
		file, text, ours, theirs string
		doubt                    threeway.Doubt
	}{
		"a JSON key":              {"package.json", json, `"pad": 1,`, `"pad": 2,`, threeway.KeyRepeats},
		"in a lock file":          {"composer.lock", json, `"pad": 1,`, `"pad": 2,`, threeway.KeyRepeats},
		"with a byte-order mark":  {"a.json", "\ufeff" + json, `"pad": 1,`, `"pad": 2,`, threeway.KeyRepeats},
		"two JSON keys":           {"a.json", json, `"pad": 1,`, `"x": 2,`, 0},
		"in another object":       {"a.json", json, `"pad": 1,`, `"y": {"pad": 2},`, 0},
		"a repeat of our own":     {"a.json", json, `"a": 0,`, `"pad": 2,`, 0},
		"JSON that we broke":      {"a.json", json, `"pad": 1`, `"pad": 2,`, 0},
		"a YAML key":              {"a.yml", yaml, "  pad: 1", `  "pad": 2`, threeway.KeyRepeats},
		"two YAML keys":           {"a.yaml", yaml, "  pad: 1", "  other: 2", 0},
		"prose":                   {"NOTES", yaml, "  pad: 1", "  pad: 2", 0},
		"a TOML key":              {"Cargo.toml", toml, "pad = 1", "pad = 2", threeway.KeyRepeats},
		"a TOML table":            {"a.toml", toml, "[pad]", "[pad] # Theirs.", threeway.KeyRepeats},
		"two TOML keys":           {"a.toml", toml, "pad = 1", "other = 2", 0},
		"an alias without anchor": {"a.yaml", "OURSb: 2\nc: 3\nd: 4\nTHEIRSe: 5\nf: 6\nlast: OLD\n", "", "g: *one", threeway.NoLongerParses},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				line := func(text string) string { return strings.TrimPrefix(text+"\n", "\n") }
				version := func(ours, theirs, last string) object.Blob {
					text := strings.NewReplacer("OURS", line(ours), "THEIRS", line(theirs), "OLD", last).Replace(c.text)
					return object.Snapshot{Format: object.SHA1}.BlobOf(c.file, object.File{}).With(object.Regular, []byte(strings.ReplaceAll(text, "\n", ending)))
				}
				removed := ""
				if c.doubt == threeway.NoLongerParses {
					removed = "a: &one 1"
				}
				change := threeway.Change{Before: version(removed, "", "1"), After: version(removed, c.theirs, "2")}
				got, err := change.Merge(version(c.ours, "", "1"), threeway.Options{Options: merge.Options{Propose: true}})
				if err != nil || got.Doubt != c.doubt || got.IsClean() != (c.doubt == 0) {
					t.Fatalf("doubt %d, want %d; error %v, and:\n%s", got.Doubt, c.doubt, err, got.Content)
				}
				if marked := "=======" + ending + c.theirs + ending + ">>>>>>>"; c.doubt == threeway.KeyRepeats && (got.Conflicts != 1 || !strings.Contains(string(got.Content), marked)) {
					t.Errorf("want markers around upstream's key alone:\n%s", got.Content)
				}
			})
		}
	}
}
