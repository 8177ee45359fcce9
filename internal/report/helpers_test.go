package report

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/controls"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rendered(t *testing.T, name string, run *Run) string {
	t.Helper()
	format, err := Named(name)
	must(t, err)
	var out strings.Builder
	must(t, format(&out, run))
	return out.String()
}

// says checks that the texts stand in the output, in this order.
func says(t *testing.T, output string, texts ...string) {
	t.Helper()
	rest := output
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("no %q, or not in its place, in:\n%.3000s", text, output)
		}
	}
}

func checked(t *testing.T, command Command, down *gittest.Repo) *Run {
	run := &Run{Command: command}
	run.Result.Result, run.Err = gate.Check(t.Context(), gate.Options{Dir: down.Dir, Exhaustive: command == SelfTest})
	return run
}

func replace(repo *gittest.Repo, path string, oldNew ...string) {
	repo.Write(gittest.Files{path: strings.NewReplacer(oldNew...).Replace(repo.Read(path))})
}

// reviewed returns the review of a sync that mirrors a.c, declines upstream's change to b.c, loses the one to p.c, and drops a watch.
func reviewed(t *testing.T) *Run {
	up, down := gittest.Pair(t)
	config := down.Read(drift.ConfigFile)
	replace(down, drift.ConfigFile, `ref = "main"`, "ref = \"main\"\nwatch = [\"lib/a.c\"]")
	base, pin, a, b, p := down.Commit(nil), up.Git("rev-parse", "HEAD"), up.Blob("src/a.c"), up.Blob("src/b.c"), up.Blob("src/p.c")
	newPin := up.Commit(gittest.Files{"src/a.c": "new\n", "src/b.c": gittest.Source("b", gittest.Lines{7: "int skipped;"}), "src/p.c": gittest.Source("p", gittest.Lines{5: "int fix;"})})
	replace(down, drift.DefaultBaseline, pin, newPin, a, up.Blob("src/a.c"), p, up.Blob("src/p.c"),
		"lib/b.c\t"+b, "# Divergence: Breaks our ABI, see #12.\nlib/b.c\t"+up.Blob("src/b.c")+"\t"+b+"\tpatch")
	down.Commit(gittest.Files{"lib/a.c": "new\n", drift.ConfigFile: config})
	w, err := workspace.Open(t.Context(), workspace.Options{Dir: down.Dir, Rev: "HEAD", Pinned: true, History: true})
	must(t, err)
	defer w.Close()
	run := &Run{Command: Review}
	run.Result, run.Err = review.Run(w, base)
	return run
}

// filled returns a review with n of everything, and with text wherever other people's words go.
func filled(n int, text func() string) *Run {
	id := object.SHA1.Sum("blob", nil)
	u := gate.Upstream{Name: "core", URL: text(), Ref: text(), Commit: id.String(), Baseline: text(), Counts: drift.Counts{Paths: 2 * n}}
	audit := &review.Audit{Adoption: true, OldPin: id, NewPin: id}
	kinds := []drift.Kind{drift.UpstreamChanged, drift.DownstreamAdded, drift.StaleRow, drift.PremiseFailed, drift.Expired, review.UnexplainedRow, review.FrozenChanged}
	outcomes := []review.Outcome{review.Recorded, review.Mirrored, review.HandMerged, review.Merged, review.Behind, review.Unexplained}
	for i := range n {
		for _, severity := range []drift.Severity{drift.Error, drift.Warning} {
			u.Findings = append(u.Findings, gate.Finding{Path: text(), Kind: kinds[i%len(kinds)], Severity: severity, State: drift.Differs, UpstreamBlob: id.String(), DownstreamBlob: "-", Message: text()})
		}
		for _, result := range []controls.Result{controls.Red, controls.Broken, controls.NotApplicable} {
			u.Controls = append(u.Controls, controls.Control{Name: "watch", Path: text(), Result: result, Detail: text()})
		}
		missing := threeway.Delta{Note: text(), Hunks: []string{fmt.Sprintf("@@ -1,2 +1,2 @@\n %s\n-%s\n+%s\n", text(), text(), text())}}
		audit.Changes = append(audit.Changes, review.Change{Path: text(), From: text(), Outcome: outcomes[i%len(outcomes)], Reason: text(), Missing: missing})
		audit.Commits = append(audit.Commits, &history.Commit{ID: id, Author: text(), Subject: text()})
		for _, rows := range []*[]baseline.Row{&audit.Added, &audit.GivenUp} {
			*rows = append(*rows, baseline.Row{Path: text(), Kind: baseline.Patch, Reason: text()})
		}
		for _, list := range []*[]string{&audit.Weakenings, &audit.Unreviewed, &audit.Frozen, &audit.Inherited, &audit.BaseMoved} {
			*list = append(*list, text())
		}
	}
	run := &Run{Command: Review, Result: review.Result{Base: id.String(), Audits: map[string]*review.Audit{u.Name: audit}}}
	run.Result.Result, run.Err = gate.Conclude(text(), []gate.Upstream{u})
	return run
}

// withUnjudged adds an upstream that has no verdict.
func withUnjudged(run *Run, cause string) *Run {
	run.Result.Result, run.Err = gate.Conclude(run.Snapshot, append(run.Upstreams, gate.Upstream{Name: "other", Err: errors.New(cause)}))
	return run
}
