package forgetest

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi" //nolint:gosec // The flaw ended with Go 1.6.
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// git panics on an error, since it also runs in handlers, which cannot end a test.
func git(dir string, args ...string) string {
	command := exec.CommandContext(context.Background(), "git", args...)
	var stderr strings.Builder
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), gittest.Environment()...), &stderr
	out, err := command.Output()
	if err != nil {
		panic(fmt.Sprintf("git %q: %v: %s", args, err, &stderr))
	}
	return strings.TrimSpace(string(out))
}

func (m *Mock) register(name string, visibility forge.Visibility) *mockRepo {
	repo := &mockRepo{id: m.next(), name: name, visibility: visibility, branches: map[string]string{}}
	repo.dir = filepath.Join(m.root, strconv.Itoa(repo.id))
	m.repos[strings.ToLower(name)] = repo
	return repo
}

func (m *Mock) create(name string, visibility forge.Visibility) *mockRepo {
	repo := m.register(name, visibility)
	git(m.root, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", repo.dir)
	return repo
}

func (r *mockRepo) has(commit string) bool {
	isHead := slices.ContainsFunc(r.pulls, func(pull *mockPull) bool { return pull.commit == commit })
	return isHead || git(r.dir, "rev-list", "--ignore-missing", "--max-count=1", commit) != ""
}

// notice brings the branches in line with git after a change, and the pull requests from them.
func (m *Mock) notice(source *mockRepo) {
	clear(source.branches)
	for line := range strings.Lines(git(source.dir, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")) {
		commit, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		source.branches[branch] = commit
	}
	for _, repo := range m.repos {
		for _, pull := range repo.pulls {
			if pull.source == source && pull.state == forge.Open {
				m.follow(repo, pull)
			}
		}
	}
}

func (m *Mock) follow(repo *mockRepo, pull *mockPull) {
	if tip := pull.source.branches[pull.branch]; tip != "" && tip != pull.commit {
		pull.commit = tip
		git(repo.dir, "fetch", "--quiet", "--no-auto-gc", pull.source.dir, "+refs/heads/"+pull.branch+":"+m.site.PullRef(pull.number))
	}
}

func (m *Mock) gitServer(t testing.TB) http.HandlerFunc {
	program, err := exec.LookPath("git")
	must(t, err)
	address := regexp.MustCompile(`^` + subPath + `/(.+?)(?:\.git)?(/info/refs|/git-upload-pack|/git-receive-pack)$`)
	return func(w http.ResponseWriter, r *http.Request) {
		parts := address.FindStringSubmatch(r.URL.Path)
		if parts == nil {
			http.NotFound(w, r)
			return
		}
		repo := m.admitGit(w, r, parts[1])
		if repo == nil {
			return
		}
		backend := &cgi.Handler{
			Path: program, Stderr: io.Discard, Root: strings.TrimSuffix(r.URL.Path, parts[2]),
			Args: []string{"-c", "uploadpack.allowFilter", "-c", "uploadpack.allowAnySHA1InWant", "-c", "http.receivepack", "http-backend"},
			Env:  append(gittest.Environment(), "GIT_PROJECT_ROOT="+repo.dir, "GIT_HTTP_EXPORT_ALL=1"),
		}
		// Whoever has pushed finds the API up to date.
		answer := httptest.NewRecorder()
		backend.ServeHTTP(answer, r)
		if parts[2] == "/git-receive-pack" {
			defer m.lock()()
			m.notice(repo)
		}
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w) // Git reports an answer that is cut short.
	}
}

// admitGit answers by itself where it returns nil.
func (m *Mock) admitGit(w http.ResponseWriter, r *http.Request, name string) *mockRepo {
	defer m.lock()()
	repo, isPush := m.find(name), strings.HasSuffix(r.URL.RequestURI(), "git-receive-pack")
	_, token, hasLogin := r.BasicAuth()
	isOpenToAll := repo != nil && repo.visibility == forge.Public && !isPush && !hasLogin && !m.rules.SignInToRead
	switch {
	case !isOpenToAll && m.loginOf(token) == "":
		w.Header().Set("WWW-Authenticate", "Basic")
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return nil
	case hasLogin && m.isFenced(repo):
		http.Error(w, fenced, http.StatusForbidden)
		return nil
	case repo == nil && isPush:
		return m.create(name, forge.Public)
	case repo == nil:
		http.NotFound(w, r)
	}
	return repo
}

const fenced = "The organization has an IP allow list enabled, and your IP address is not permitted to access this resource."

func (m *Mock) isFenced(repo *mockRepo) bool {
	return repo != nil && strings.HasPrefix(repo.name, m.rules.FencedOwner+"/")
}

// loginOf returns "" for a token that is not valid now.
func (m *Mock) loginOf(token string) string {
	switch {
	case token == Token:
		return Bot
	case m.app != nil && m.app.tokens[token]:
		return AppLogin
	}
	return ""
}

func (m *Mock) caller(r *http.Request) string {
	return m.loginOf(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

// RefusePushes makes a rule of the server refuse every push, with a reason.
func (m *Mock) RefusePushes(t testing.TB, repo, reason string) {
	m.beforeReceiving(t, repo, "echo '"+reason+"'\nexit 1")
}

// RequireSignatures refuses a push whose tip git cannot verify with a file of allowed signers.
func (m *Mock) RequireSignatures(t testing.TB, repo, allowedSigners string) {
	m.beforeReceiving(t, repo, `read old new ref
git -c 'gpg.ssh.allowedSignersFile=`+allowedSigners+`' verify-commit "$new" 2>/dev/null && exit
echo 'Commits must have verified signatures.'
exit 1`)
}

func (m *Mock) beforeReceiving(t testing.TB, repo, script string) {
	defer m.lock()()
	hooks := filepath.Join(m.find(repo).dir, "hooks")
	must(t, os.MkdirAll(hooks, 0o700))
	must(t, os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte("#!/bin/sh\n"+script+"\n"), 0o700)) //nolint:gosec // Git runs it.
}

// AddCopy adds a repository with the branches and the pull requests of another.
func (m *Mock) AddCopy(t testing.TB, of, name string) {
	defer m.lock()()
	original := m.find(of)
	repo := m.register(name, original.visibility)
	must(t, os.CopyFS(repo.dir, os.DirFS(original.dir)))
	maps.Copy(repo.branches, original.branches)
	for _, pull := range original.pulls {
		copied := *pull
		copied.source = repo
		repo.pulls = append(repo.pulls, &copied)
	}
}
