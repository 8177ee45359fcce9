package forge_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/driftgate/driftgate/internal/forge"
)

const syncBranch = "driftgate/sync-core"

// openSync makes a repository with one pull request.
func (c contract) openSync(t *testing.T, repo string, text forge.PullText) forge.Pull {
	t.Helper()
	c.world.AddRepo(t, repo, forge.Public, false)
	c.world.Commit(t, repo, syncBranch)
	pull, err := c.CreatePull(t.Context(), repo, syncBranch, "main", text)
	ok(t, err)
	return pull
}

func (c contract) open(t *testing.T, repo string) []forge.Pull {
	t.Helper()
	pulls, err := c.OpenPulls(t.Context(), repo)
	ok(t, err)
	return pulls
}

func (c contract) pullLife(t *testing.T) {
	const repo = "acme/life"
	c.world.AddRepo(t, repo, forge.Public, false)
	commit := c.world.Commit(t, repo, syncBranch)
	equal(t, c.open(t, repo), nil)

	text := forge.PullText{Title: "Sync core", Body: "Conflicts in\n\n- `lib/p.c`", Draft: true}
	pull, err := c.CreatePull(t.Context(), repo, syncBranch, "main", text)
	ok(t, err)
	equal(t, pull, forge.Pull{
		PullText: text, Number: 1, State: forge.Open, Author: "bot", Base: "main", WebURL: pull.WebURL,
		Head: forge.Head{Branch: syncBranch, Commit: commit, Ref: c.world.Site().PullRef(1), SameRepo: true},
	})
	equal(t, strings.HasPrefix(pull.WebURL, c.world.Site().URL+"/"+repo+"/"), true)
	is(t, second(c.CreatePull(t.Context(), repo, syncBranch, "main", text)), forge.ErrExists)
	equal(t, c.open(t, repo), []forge.Pull{pull})

	for _, next := range []forge.PullText{{Title: "Sync core to v2", Body: "Clean"}, {Title: "Sync core to v2", Draft: true}} {
		pull, err = c.UpdatePull(t.Context(), repo, pull, next)
		ok(t, err)
		equal(t, pull.PullText, next)
		equal(t, c.open(t, repo), []forge.Pull{pull})
	}

	for range 2 { // a retry may close twice
		ok(t, c.ClosePull(t.Context(), repo, pull.Number))
	}
	equal(t, c.open(t, repo), nil)
	ended, err := c.BranchPulls(t.Context(), repo, syncBranch, 0)
	ok(t, err)
	pull.State = forge.Closed
	equal(t, ended, []forge.Pull{pull})
}

func outline(pulls []forge.Pull) (lines []string) {
	for _, pull := range pulls {
		lines = append(lines, fmt.Sprint(pull.Number, " ", pull.State, " ", pull.Head.Commit))
	}
	return lines
}

func (c contract) branchHistory(t *testing.T) {
	const repo = "acme/history"
	propose := func(branch string) string {
		commit := c.world.Commit(t, repo, branch)
		ok(t, second(c.CreatePull(t.Context(), repo, branch, "main", forge.PullText{Title: "Change"})))
		return commit
	}
	history := func(limit int) []string {
		pulls, err := c.BranchPulls(t.Context(), repo, syncBranch, limit)
		ok(t, err)
		return outline(pulls)
	}
	c.world.AddRepo(t, repo, forge.Public, false)
	forked := c.world.Commit(t, c.world.Fork(t, repo), syncBranch)
	c.world.OpenFromFork(t, repo, syncBranch)
	closed := propose(syncBranch)
	ok(t, c.ClosePull(t.Context(), repo, 2))
	merged := propose(syncBranch)
	c.world.Squash(t, repo, 3)
	other := propose("other")
	latest := propose(syncBranch)

	equal(t, history(0), []string{"5 open " + latest, "3 merged " + merged, "2 closed " + closed})
	equal(t, history(2), []string{"5 open " + latest, "3 merged " + merged})
	pulls := c.open(t, repo)
	equal(t, outline(pulls), []string{"5 open " + latest, "4 open " + other, "1 open " + forked})

	fork := pulls[2]
	equal(t, fork.Head, forge.Head{Branch: syncBranch, Commit: forked, Ref: c.world.Site().PullRef(1)})
	ok(t, c.SetStatus(t.Context(), repo, fork.Head, forge.Status{Context: "gate", State: forge.StatusFailure}))
	equal(t, c.status(t, repo, forked, "gate").State, forge.StatusFailure)

	ok(t, c.ClosePull(t.Context(), repo, 5))
	c.world.DeleteBranch(t, repo, syncBranch)
	equal(t, history(0), []string{"5 closed " + latest, "3 merged " + merged, "2 closed " + closed})
}

func (c contract) longText(t *testing.T) {
	long := forge.PullText{Title: strings.Repeat("é", 300), Body: strings.Repeat("é\r\n", c.BodyLimit()/3+1), Draft: true}
	pull := c.openSync(t, "acme/long", long)
	if len(pull.Body) > c.BodyLimit() || !strings.HasSuffix(pull.Body, "size limit.)") || !utf8.ValidString(pull.Body) {
		t.Errorf("a body of %d bytes ends in %q", len(pull.Body), pull.Body[len(pull.Body)-80:])
	}
	// No such repository exists, so only an update that sends nothing can succeed.
	ok(t, second(c.UpdatePull(t.Context(), "acme/gone", pull, long)))

	wide := forge.PullText{Title: "Sync → v2", Body: strings.Repeat("é→🚧<", 5000)}
	pull, err := c.UpdatePull(t.Context(), "acme/long", pull, wide)
	ok(t, err)
	if pull.PullText != wide {
		t.Errorf("%d bytes beyond ASCII came back as %d", len(wide.Body), len(pull.Body))
	}
}

func (c contract) conversation(t *testing.T) {
	const repo = "acme/talk"
	pull := c.openSync(t, repo, forge.PullText{Title: "Sync"})
	ok(t, c.AddComment(t.Context(), repo, pull.Number, "<!-- once -->\nLeaving this branch alone."))
	c.world.CommentAsOther(t, repo, pull.Number, "Thanks")
	ok(t, c.AddComment(t.Context(), repo, pull.Number, "Closing"))
	comments, err := c.Comments(t.Context(), repo, pull.Number)
	ok(t, err)
	equal(t, comments, []forge.Comment{{Author: "bot", Body: "<!-- once -->\nLeaving this branch alone."}, {Author: "ann", Body: "Thanks"}, {Author: "bot", Body: "Closing"}})
}

func (c contract) status(t *testing.T, repo, commit, statusContext string) forge.Status {
	t.Helper()
	status, err := c.Status(t.Context(), repo, forge.Head{Commit: commit}, statusContext)
	ok(t, err)
	return status
}

func (c contract) statuses(t *testing.T) {
	const repo = "acme/gated"
	c.world.AddRepo(t, repo, forge.Public, false)
	head := forge.Head{Commit: c.world.Commit(t, repo, "topic")}
	equal(t, c.status(t, repo, head.Commit, "gate"), forge.Status{})

	want := forge.Status{Context: "gate", Author: "bot"}
	for _, want.State = range []forge.StatusState{forge.StatusSuccess, forge.StatusError, forge.StatusSuccess, forge.StatusFailure} {
		want.Description = "It is " + string(want.State)
		ok(t, c.SetStatus(t.Context(), repo, head, want))
		equal(t, c.status(t, repo, head.Commit, "gate"), want)
	}

	for _, other := range []string{"lint", "unit", "wordy"} {
		wordy := forge.Status{Context: other, State: forge.StatusError, Description: "🚧\n" + strings.Repeat("long ", 100)}
		ok(t, c.SetStatus(t.Context(), repo, head, wordy))
	}
	equal(t, c.status(t, repo, head.Commit, "gate"), want)
	if got := c.status(t, repo, head.Commit, "wordy"); got.State != forge.StatusError || !strings.HasSuffix(got.Description, "…") {
		t.Errorf("a long description came back as %+v", got)
	}
}
