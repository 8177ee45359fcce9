package forgetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

// Site implements [Host].
func (m *Mock) Site() Site { return m.site }

// Remote implements [Host].
func (m *Mock) Remote(repo string) string {
	return Account{URL: m.site.URL, Login: Bot, Token: Token}.Remote(repo)
}

// AddRepo implements [Host].
func (m *Mock) AddRepo(t testing.TB, repo string, visibility forge.Visibility, empty bool) {
	unlock := m.lock()
	m.create(repo, visibility)
	unlock()
	if !empty {
		m.Commit(t, repo, "main")
	}
}

// Archive implements [Host].
func (m *Mock) Archive(_ testing.TB, repo string) {
	defer m.lock()()
	m.find(repo).archived = true
}

// MakePublic implements [Host].
func (m *Mock) MakePublic(_ testing.TB, repo string) {
	defer m.lock()()
	m.find(repo).visibility = forge.Public
}

// commitOn commits what work does to a checkout of a branch, or of main if the branch is new.
func (m *Mock) commitOn(t testing.TB, repo *mockRepo, branch string, work func(dir string)) string {
	dir := t.TempDir()
	git(dir, "clone", "--quiet", "--mirror", repo.dir, ".git")
	git(dir, "config", "core.bare", "false")
	if repo.branches[branch] != "" {
		git(dir, "symbolic-ref", "HEAD", "refs/heads/"+branch)
	}
	git(dir, "reset", "--quiet", "--hard")
	work(dir)
	git(dir, "add", "--all")
	git(dir, "commit", "--quiet", "--allow-empty", "--message=A change")
	git(dir, "push", "--quiet", repo.dir, "HEAD:refs/heads/"+branch)
	m.notice(repo)
	return repo.branches[branch]
}

// Commit implements [Host].
func (m *Mock) Commit(t testing.TB, repo, branch string) string {
	defer m.lock()()
	return m.commitOn(t, m.find(repo), branch, func(dir string) { must(t, os.WriteFile(filepath.Join(dir, unique()), nil, 0o600)) })
}

// DeleteBranch implements [Host].
func (m *Mock) DeleteBranch(_ testing.TB, repo, branch string) {
	defer m.lock()()
	git(m.find(repo).dir, "update-ref", "-d", "refs/heads/"+branch)
	m.notice(m.find(repo))
}

// Fork implements [Host].
func (m *Mock) Fork(_ testing.TB, repo string) string {
	defer m.lock()()
	fork := m.create(forkOf(repo), forge.Public)
	git(fork.dir, "fetch", "--quiet", m.find(repo).dir, "refs/heads/*:refs/heads/*")
	m.notice(fork)
	return fork.name
}

// Pulls implements [Host].
func (m *Mock) Pulls(_ testing.TB, repo string, onlyOpen bool) (pulls []Pull) {
	defer m.lock()()
	for _, pull := range slices.Backward(m.find(repo).pulls) {
		if pull.state == forge.Open || !onlyOpen {
			pulls = append(pulls, Pull{pull.number, pull.Title, pull.Body, pull.Draft})
		}
	}
	return pulls
}

// OpenPull implements [Host].
func (m *Mock) OpenPull(_ testing.TB, repo, head, base string) {
	defer m.lock()()
	m.open(m.find(repo), &mockPull{PullText: forge.PullText{Title: head}, author: Bot, source: m.find(repo), branch: head, base: base})
}

// OpenFromFork implements [Host].
func (m *Mock) OpenFromFork(_ testing.TB, repo, branch string) {
	defer m.lock()()
	m.open(m.find(repo), &mockPull{PullText: forge.PullText{Title: forkTitle}, author: Other, source: m.find(forkOf(repo)), branch: branch, base: "main"})
}

// OpenAsOther opens the Other's pull request from one of the repository's own branches.
func (m *Mock) OpenAsOther(repo, branch string) {
	defer m.lock()()
	m.open(m.find(repo), &mockPull{PullText: forge.PullText{Title: branch}, author: Other, source: m.find(repo), branch: branch, base: "main"})
}

// ClosePull implements [Host].
func (m *Mock) ClosePull(_ testing.TB, repo string, number int) {
	defer m.lock()()
	m.find(repo).pulls[number-1].state = forge.Closed
}

// SetBody implements [Host].
func (m *Mock) SetBody(_ testing.TB, repo string, number int, body string) {
	defer m.lock()()
	m.find(repo).pulls[number-1].Body = body
}

// SetTitle changes a pull request's title.
func (m *Mock) SetTitle(repo string, number int, title string) {
	defer m.lock()()
	m.find(repo).pulls[number-1].Title = title
}

// Squash implements [Host].
func (m *Mock) Squash(t testing.TB, repo string, number int) {
	defer m.lock()()
	pull := m.find(repo).pulls[number-1]
	pull.state = forge.Merged
	m.commitOn(t, m.find(repo), pull.base, func(dir string) { git(dir, "merge", "--quiet", "--squash", pull.commit) })
}

// Comments implements [Host].
func (m *Mock) Comments(_ testing.TB, repo string, number int) (bodies []string) {
	defer m.lock()()
	for _, comment := range m.find(repo).pulls[number-1].comments {
		bodies = append(bodies, comment.Body)
	}
	return bodies
}

// CommentAsOther implements [Host].
func (m *Mock) CommentAsOther(_ testing.TB, repo string, number int, body string) {
	defer m.lock()()
	pull := m.find(repo).pulls[number-1]
	pull.comments = append(pull.comments, forge.Comment{Author: Other, Body: body})
}

// Status implements [Host].
func (m *Mock) Status(_ testing.TB, repo, commit string) Status {
	defer m.lock()()
	for _, status := range slices.Backward(m.find(repo).statuses) {
		switch {
		case status.commit != commit:
		case status.state != "failed":
			return Status{status.state, status.text, status.url}
		case strings.HasPrefix(status.text, "[error] "):
			return Status{"error", status.text, status.url}
		default:
			return Status{"failure", status.text, status.url}
		}
	}
	return Status{}
}

// PassAsOther implements [Host].
func (m *Mock) PassAsOther(_ testing.TB, name, commit, context, description string) {
	defer m.lock()()
	repo := m.find(name)
	status := mockStatus{id: m.next(), commit: commit, context: context, state: "success", text: description, login: Other}
	if pipeline := repo.newestPipeline(commit, ""); pipeline != nil {
		status.pipeline = pipeline.id
	}
	repo.statuses = append(repo.statuses, status)
}
