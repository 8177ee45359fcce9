package forge_test

import (
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/forgetest"
)

func TestGitLabSubgroups(t *testing.T) {
	m, f := newMock(t, forgetest.StartGitLab)
	for _, name := range []string{"acme/app", "acme/team/app", "acme/team/deep/lib"} {
		m.AddRepo(t, name, forge.Public, false)
	}
	for pattern, want := range map[string]string{
		"acme/*":        "acme/app",
		"acme/**":       "acme/app acme/team/app acme/team/deep/lib",
		"acme/team/*":   "acme/team/app",
		"acme/*/*/lib":  "acme/team/deep/lib",
		"acme/team/app": "acme/team/app",
	} {
		repos, failures := f.Repos(t.Context(), []string{pattern})
		equal(t, failures, nil)
		equal(t, names(repos), want)
	}
}

func TestGitLabCodeForMembersOnlyIsPrivate(t *testing.T) {
	s := newStub(t, forge.GitLab, reply(`{"path_with_namespace": "acme/app", "visibility": "public", "repository_access_level": "private"}`))
	repo, err := s.Repo(t.Context(), "acme/app")
	ok(t, err)
	equal(t, repo.Visibility, forge.Private)
}

func TestGitLabRunsNoQuickAction(t *testing.T) {
	for _, text := range []string{"/close", " /CLOSE", "a\r\n/close\r\nb", "a\n\r/close", "a\n/\rclose", "a\n/\x00close", "```\n/close"} {
		m, f := newMock(t, forgetest.StartGitLab)
		c := contract{Forge: f, world: m}
		pull := c.openSync(t, "acme/app", forge.PullText{Title: "Sync", Body: text})
		ok(t, second(f.UpdatePull(t.Context(), "acme/app", pull, forge.PullText{Title: "Again", Body: text})))
		ok(t, f.AddComment(t.Context(), "acme/app", pull.Number, text))
		if len(c.open(t, "acme/app")) != 1 {
			t.Errorf("%q closed the merge request", text)
		}
	}
	const code = "/* a */\n// b\nsee /close"
	equal(t, forge.GitLabDialect.Body(code), code)
}

func TestGitLabStatusIsOfTheNewestPipeline(t *testing.T) {
	m, f := newMock(t, forgetest.StartGitLab)
	c := contract{f, m}
	commit := c.openSync(t, "acme/app", forge.PullText{Title: "Sync"}).Head.Commit
	set := func(status forge.Status) {
		ok(t, f.SetStatus(t.Context(), "acme/app", forge.Head{Commit: commit}, status))
	}

	failure := forge.Status{Context: "gate", State: forge.StatusFailure}
	set(failure)
	m.RunPipeline("acme/app", 1, forgetest.BranchPipeline)
	set(forge.Status{Context: "unit", State: forge.StatusSuccess})
	equal(t, c.status(t, "acme/app", commit, "gate"), forge.Status{})
	set(failure)
	equal(t, c.status(t, "acme/app", commit, "gate").State, forge.StatusFailure)
}

func TestGitLabKeepsAVerdictOffTheMergedResultOfAnEarlierPush(t *testing.T) {
	m, f := newMock(t, forgetest.StartGitLab)
	contract{f, m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
	m.RunPipeline("acme/app", 1, forgetest.MergedResultPipeline)
	head := forge.Head{Commit: m.Commit(t, "acme/app", syncBranch), Pull: 1}
	ok(t, f.SetStatus(t.Context(), "acme/app", head, forge.Status{Context: "gate", State: forge.StatusFailure}))
	equal(t, m.IsBlocked("acme/app", 1), false)
	equal(t, m.Status(t, "acme/app", head.Commit).Status, "failure")
}

// None of these projects has a .gitlab-ci.yml, so only what has run tells that a pipeline is to come.
func TestGitLabSuccessWaitsForAPipelineThatIsToCome(t *testing.T) {
	for name, c := range map[string]struct {
		earlier     func(*forgetest.Mock)
		isMergeable bool
	}{
		"no CI":                        {func(*forgetest.Mock) {}, true},
		"Auto DevOps":                  {func(m *forgetest.Mock) { m.RunPipeline("acme/app", 1, forgetest.BranchPipeline) }, false},
		"an outside CI on the target":  {func(m *forgetest.Mock) { m.ReportFromOutside("acme/app", "main") }, false},
		"an outside CI on each branch": {func(m *forgetest.Mock) { m.ReportFromOutside("acme/app", syncBranch) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			m, f := newMock(t, forgetest.StartGitLab)
			contract{f, m}.openSync(t, "acme/app", forge.PullText{Title: "Sync"})
			c.earlier(m.Mock)
			head := forge.Head{Commit: m.Commit(t, "acme/app", "topic")}
			pull, err := f.CreatePull(t.Context(), "acme/app", "topic", "main", forge.PullText{Title: "Topic"})
			ok(t, err)
			head.Pull = pull.Number
			ok(t, f.SetStatus(t.Context(), "acme/app", head, forge.Status{Context: "gate", State: forge.StatusSuccess}))
			equal(t, m.IsMergeable("acme/app", pull.Number), c.isMergeable)
		})
	}
}
