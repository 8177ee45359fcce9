package visit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/report"
	"github.com/driftgate/driftgate/internal/report/cause"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

func TestABodyOfManyConflictsFitsAndStaysInert(t *testing.T) {
	var plan mirror.Plan
	for i := range 5000 {
		plan.Steps = append(plan.Steps, mirror.Step{Path: fmt.Sprint("@team|", i), Action: mirror.Conflict, Open: true, Causes: []cause.Cause{cause.Obstructed{By: "fixes #1"}}})
		plan.Notes = append(plan.Notes, "Tell @team.")
	}
	head := &syncCommit{trailers: trailers{content: "c0", undecided: len(plan.Steps)}}
	head.ID = object.SHA1.Sum("commit", nil)
	run := &report.Run{Command: report.Review}
	run.Verdict = gate.Pass
	const limit = 20_000
	text := pullText("driftgate/sync-core", head, &upkeep.Planned{Side: &workspace.Side{Input: drift.Input{Scope: &drift.Scope{}, Baseline: baseline.New(head.ID)}}, Plan: plan}, run, limit)

	if got, want := readMarker(text.Body), (marker{commit: head.ID.String(), content: "c0"}); got != want || !text.Draft || len(text.Body) > limit {
		t.Errorf("got marker %+v, draft %v and %d bytes", got, text.Draft, len(text.Body))
	}
	for _, part := range []string{"- `@team|0` (conflict): `our fixes #1 is in its way`", "For each of these 5000 files: `move that away", "- `Tell @team.`", "_Cut: ", "git push", "driftgate review"} {
		if !strings.Contains(text.Body, part) {
			t.Errorf("the body lacks %q", part)
		}
	}
	if got := readMarker(withdrawnText(text).Body); got != (marker{withdrawn: true}) {
		t.Errorf("once withdrawn, got marker %+v", got)
	}
}

func TestOnlyAKnownHostGetsALinkToItsChanges(t *testing.T) {
	repo, err := git.Open(t.Context(), gittest.New(t).Dir, &git.TreeCache{})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	old := object.SHA1.Sum("commit", nil)
	head := &syncCommit{trailers: trailers{pin: object.SHA1.Sum("commit", []byte("new"))}}
	for url, want := range map[string]string{
		"https://github.com/a/b.git": fmt.Sprintf("Upstream: [`github.com/a/b.git`](https://github.com/a/b.git) · [all of its changes](https://github.com/a/b/compare/%s...%s)", old, head.pin),
		"https://example.org/b":      "Upstream: [`example.org/b`](https://example.org/b)",
		"https://example.org/b) @c":  "",
	} {
		side := &workspace.Side{Input: drift.Input{Scope: &drift.Scope{}, Baseline: baseline.New(old)}, Source: source.Local(repo)}
		side.Scope.URL = url
		if got := strings.TrimSpace(upstreamLine(head, &upkeep.Planned{Side: side})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
