package mirror_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
)

// line is one case of a table, by the titles of its columns.
type line map[string]string

// eachLine runs a subtest for each line of a table. The first line has the titles, and one that starts with # is a remark.
// The policy "both" stands for two lines.
func eachLine(t *testing.T, table string, test func(*testing.T, line)) {
	t.Helper()
	var titles []string
	for text := range strings.Lines(table) {
		text = strings.TrimSpace(text)
		if text == "" || strings.HasPrefix(text, "#") {
			continue
		}
		cells := strings.Split(text, "|")
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if titles == nil {
			titles = cells
			continue
		}
		if len(cells) != len(titles) {
			t.Fatalf("%d cells under %d titles: %s", len(cells), len(titles), text)
		}
		l := line{}
		for i, title := range titles {
			l[title] = cells[i]
		}
		policies := []string{l["policy"]}
		if l["policy"] == "both" {
			policies = []string{"record", "allow"}
		}
		for _, policy := range policies {
			l := maps.Clone(l)
			l["policy"] = policy
			t.Run(strings.Join(cells, ","), func(t *testing.T) {
				t.Logf("under %q: %s", policy, text)
				test(t, l)
			})
		}
	}
}

// A table writes a row as its kind, upstream's version and ours: "patch base/patch". One version stands for both.
// These words may follow:
//
//	keeps          it keeps the text of the change "patch"
//	bare           it has no reason
//	new-reason     its reason is not the usual one
//	from=V, was=K  the merge base of a deferral, and its earlier kind unless that is mirror
//	expired        the deferral ended yesterday
const noRow = "none"

type rowText struct {
	kind                 baseline.Kind
	upstream, ours, base string
	was                  baseline.Kind
	words                []string
}

func parseRow(text string) rowText {
	words := strings.Fields(text)
	row := rowText{kind: baseline.Kind(words[0]), base: absent, was: baseline.Mirror, words: words[2:]}
	var both bool
	if row.upstream, row.ours, both = strings.Cut(words[1], "/"); !both {
		row.ours = row.upstream
	}
	for _, word := range row.words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "from":
			row.base = value
		case "was":
			row.was = baseline.Kind(value)
		case "keeps", "bare", "new-reason", "expired":
		default:
			panic("no such word in a row: " + word)
		}
	}
	return row
}

func reasonOf(kind baseline.Kind) string {
	switch {
	case kind == baseline.Deferred:
		return deferralReason
	case kind.NeedsReason():
		return usualReason
	}
	return ""
}

func (r rowText) at(path string) baseline.Row {
	row := baseline.Row{Path: path, Kind: r.kind, Upstream: versionOf(r.upstream).File, Downstream: versionOf(r.ours).File, Reason: reasonOf(r.kind)}
	if r.kind == baseline.Deferred {
		row.Deferral = baseline.DeferralCells{Until: today, Base: versionOf(r.base).File, Was: r.was, WasReason: reasonOf(r.was)}
	}
	if slices.Contains(r.words, "keeps") {
		row.Keeps = keptText
	}
	if slices.Contains(r.words, "bare") {
		row.Reason = ""
	}
	if slices.Contains(r.words, "new-reason") {
		row.Reason = "Another reason."
	}
	if slices.Contains(r.words, "expired") {
		row.Deferral.Until = yesterday
	}
	return row
}

// row writes the row of a path as the tables do.
func (a aftermath) row(path string) string {
	row, found := a.Input.Baseline.Row(place("lib", path))
	if !found {
		return noRow
	}
	versions := nameOf(row.Upstream, nil)
	if row.Downstream != row.Upstream {
		versions += "/" + nameOf(row.Downstream, nil)
	}
	words := []string{string(row.Kind), versions}
	if row.Kind == baseline.Deferred {
		words = append(words, "from="+nameOf(row.Deferral.Base, nil))
		if row.Deferral.Was != baseline.Mirror {
			words = append(words, "was="+string(row.Deferral.Was))
		}
		if row.Deferral.Until < today {
			words = append(words, "expired")
		}
	}
	if row.Keeps != "" {
		words = append(words, "keeps")
	}
	switch row.Reason {
	case reasonOf(row.Kind):
	case "":
		words = append(words, "bare")
	default:
		words = append(words, "new-reason")
	}
	return strings.Join(words, " ")
}

// follows checks the columns step, file, new row and gate. "same" says that the file or the row has not changed.
func (a aftermath) follows(l line) {
	a.t.Helper()
	want(a.t, "step", a.step(subject), l["step"])
	want(a.t, "gate", a.gate(), l["gate"])
	if file := l["file"]; file == "" || file == "same" {
		want(a.t, "file", a.file(subject), l["ours"])
	} else {
		want(a.t, "file", a.file(subject), file)
	}
	if l["new row"] != "same" {
		want(a.t, "row", a.row(subject), l["new row"])
		return
	}
	var before baseline.Row
	if l["row"] != noRow {
		before = parseRow(l["row"]).at("lib/" + subject)
	}
	if after, _ := a.Input.Baseline.Row("lib/" + subject); after != before {
		a.t.Errorf("row: got %s, want it unchanged", a.row(subject))
	}
}
