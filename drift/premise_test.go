package drift_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

// onePath returns an input with one file on each side, and a row that names both.
func onePath(t *testing.T, config, theirs, ours string, row baseline.Row) drift.Input {
	t.Helper()
	scopes, err := drift.ParseConfig([]byte("[[upstream]]\n"+config), nil)
	if err != nil {
		t.Fatal(err)
	}
	upstream, downstream := file{theirs, object.Regular}, file{ours, object.Regular}
	row.Upstream, row.Downstream, row.Reason = upstream.state(), downstream.state(), "Why."
	return drift.Input{
		Scope: scopes[0], Upstream: files{row.Path: upstream}.snapshot(t), Downstream: files{row.Path: downstream}.snapshot(t),
		Baseline: baseline.New(baseline.ID{}).WithHead(object.SHA1.Sum("commit", nil), scopes[0].Digest()).With([]baseline.Row{row}, nil), Today: today, All: true,
	}
}

func onlyPath(t *testing.T, in drift.Input) drift.Path {
	t.Helper()
	result, err := drift.Compare(in)
	if err != nil || len(result.Paths) != 1 {
		t.Fatalf("got %+v, %v", result.Paths, err)
	}
	return result.Paths[0]
}

// cramped is a store in which a file that holds the word "large" is past the size limit.
type cramped struct{ object.Store }

func (c cramped) Blob(id object.ID, limit int64) ([]byte, error) {
	content, err := c.Store.Blob(id, limit)
	if strings.Contains(string(content), "large") {
		return nil, object.ErrTooLarge
	}
	return content, err
}

func TestALargeFileIsGreenOnlyWhereItNeedsNoProof(t *testing.T) {
	t.Parallel()
	const transform, allow = "[[upstream.transform]]\neol = 'lf'\n", "downstream_edits = 'allow'\n"
	for name, c := range map[string]struct {
		config, theirs, ours string
		kind                 baseline.Kind
		keeps                string
		want                 drift.Kind
		tooLarge             bool
	}{
		"a mirror":                          {"", "large", "large", baseline.Mirror, "", "", false},
		"a mirror under a transform":        {transform, "large\r\n", "large\r\n", baseline.Mirror, "", drift.PremiseFailed, true},
		"a binary mirror under a transform": {transform, "\x00large", "\x00large", baseline.Mirror, "", "", false},
		"a patch under a transform":         {transform, "large", "large too", baseline.Patch, "", "", false},
		"equal bytes under a transform":     {transform, "large", "large", baseline.Patch, "", "", false},
		"a header":                          {"", "large\n", "// Ours.\nlarge\n", baseline.Header, "", drift.PremiseFailed, true},
		"whitespace":                        {"", "large\n", "large \n", baseline.Whitespace, "", drift.PremiseFailed, true},
		"a kept text":                       {"", "small", "large kept", baseline.Patch, "kept", drift.PremiseFailed, true},
		"a kept text under allow":           {allow, "small", "large kept", baseline.Patch, "kept", drift.PremiseFailed, true},
		"a kept text in a small copy":       {transform, "large", "kept", baseline.Patch, "kept", "", false},
		"a lost text in a small copy":       {transform, "large", "small", baseline.Patch, "kept", drift.PremiseFailed, false},
	} {
		in := onePath(t, c.config, c.theirs, c.ours, baseline.Row{Path: "a.c", Kind: c.kind, Keeps: c.keeps})
		in.Upstream.Store, in.Downstream.Store = cramped{in.Upstream.Store}, cramped{in.Downstream.Store}
		p := onlyPath(t, in)
		if red := p.Severity == drift.Error; p.Finding != c.want || p.TooLarge != c.tooLarge || red != (c.want != "") {
			t.Errorf("%s: got %q (%s), too large: %t", name, p.Finding, p.Severity, p.TooLarge)
		}
		if kinds, err := in.Classify([]drift.Path{p}, baseline.Whitespace, baseline.Header); err != nil || (kinds[0] == baseline.Patch) != (p.State() == drift.Differs) {
			t.Errorf("%s: classified as %v, %v", name, kinds, err)
		}
	}
}

func TestSpaceWithAMeaningIsNotGrantedButItsRowStaysGreen(t *testing.T) {
	t.Parallel()
	for ours, want := range map[string]baseline.Kind{
		"#define A \\\n1 \n": baseline.Whitespace,
		"#define A \\ \n1\n": baseline.Patch,
	} {
		in := onePath(t, "", "#define A \\\n1\n", ours, baseline.Row{Path: "a.c", Kind: baseline.Whitespace})
		p := onlyPath(t, in)
		kinds, err := in.Classify([]drift.Path{p}, baseline.Whitespace)
		if err != nil || kinds[0] != want || p.Finding != "" {
			t.Errorf("%q: classified as %v (%v), with the finding %q", ours, kinds, err, p.Finding)
		}
	}
}

// In a partial clone, a blob that was not asked for ahead costs a round trip, and one that is not needed a download.
func TestOnlyTheBlobsThatTheRuleReadsAreFetched(t *testing.T) {
	t.Parallel()
	const allow = "downstream_edits = 'allow'"
	for name, c := range map[string]struct {
		config       string
		row          baseline.Row
		moved        bool
		theirs, ours int
	}{
		"a patch":                 {"", baseline.Row{Kind: baseline.Patch}, false, 0, 0},
		"a kept text":             {"", baseline.Row{Kind: baseline.Patch, Keeps: "x"}, false, 0, 1},
		"a header":                {"", baseline.Row{Kind: baseline.Header}, false, 1, 1},
		"a header that moved":     {"", baseline.Row{Kind: baseline.Header}, true, 0, 0},
		"a header under allow":    {allow, baseline.Row{Kind: baseline.Header}, false, 0, 0},
		"a kept text under allow": {allow, baseline.Row{Kind: baseline.Patch, Keeps: "x"}, true, 0, 1},
		"a transform":             {"[[upstream.transform]]\neol = 'lf'", baseline.Row{Kind: baseline.Patch}, false, 1, 0},
		"a transform of others":   {"[[upstream.transform]]\npaths = ['*.h']\neol = 'lf'", baseline.Row{Kind: baseline.Patch}, false, 0, 0},
	} {
		c.row.Path = "a.c"
		in := onePath(t, c.config, "theirs\n", "ours\n", c.row)
		if c.moved {
			in.Downstream = holding("a.c").snapshot(t)
		}
		theirs, ours := watch(&in)
		onlyPath(t, in)
		if len(theirs.batches) != c.theirs || len(ours.batches) != c.ours {
			t.Errorf("%s: fetched %v and %v", name, theirs.batches, ours.batches)
		}
	}
}

func TestWithoutADateNoDeferralIsGreen(t *testing.T) {
	t.Parallel()
	in := onePath(t, "", "theirs\n", "ours\n", baseline.Row{Path: "a.c", Kind: baseline.Deferred, Deferral: baseline.DeferralCells{Until: "9999-12-31"}})
	in.Today = ""
	if p := onlyPath(t, in); p.Finding != drift.Expired {
		t.Errorf("got %q", p.Finding)
	}
}
