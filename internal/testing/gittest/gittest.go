// Package gittest builds real git repositories for tests.
package gittest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Environment is what makes git independent of the machine's settings.
func Environment() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

// Main is a TestMain for packages whose code runs git in the test's own process.
func Main(m *testing.M) {
	for _, variable := range Environment() {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// Files maps paths to their content.
type Files = map[string]string

// Repo is a repository in a test's temporary folder.
type Repo struct {
	Dir string
	T   testing.TB
}

// New makes an empty repository on the branch main. The flags go to git init.
func New(tb testing.TB, flags ...string) *Repo {
	tb.Helper()
	r := &Repo{tb.TempDir(), tb}
	r.Git(append([]string{"init", "--quiet", "--initial-branch=main", "--template="}, flags...)...)
	return r
}

// Clone clones the repository over the file transport.
func (r *Repo) Clone(flags ...string) *Repo {
	r.T.Helper()
	clone := &Repo{r.T.TempDir(), r.T}
	r.Git("config", "uploadpack.allowFilter", "true")
	clone.Git(append(append([]string{"clone", "--quiet"}, flags...), "file://"+r.Dir, ".")...)
	return clone
}

// Git runs git, and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	return r.Feed("", args...)
}

// Feed is Git with standard input.
func (r *Repo) Feed(input string, args ...string) string {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), "git", append([]string{"-c", "maintenance.auto=false", "-c", "gc.auto=0"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.Dir, append(os.Environ(), Environment()...), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		r.T.Fatalf("git %s: %v: %s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

// Path returns where a file of the working tree is.
func (r *Repo) Path(path string) string { return filepath.Join(r.Dir, path) }

// Write writes files, with the folders above them.
func (r *Repo) Write(files Files) {
	r.T.Helper()
	for path, content := range files {
		r.must(os.MkdirAll(filepath.Dir(r.Path(path)), 0o750))
		r.must(os.WriteFile(r.Path(path), []byte(content), 0o600))
	}
}

// Read returns a file of the working tree.
func (r *Repo) Read(path string) string {
	r.T.Helper()
	content, err := os.ReadFile(r.Path(path))
	r.must(err)
	return string(content)
}

// Remove deletes files or folders from the working tree.
func (r *Repo) Remove(paths ...string) {
	r.T.Helper()
	for _, path := range paths {
		r.must(os.RemoveAll(r.Path(path)))
	}
}

// Commit writes files, commits the whole working tree, and returns the commit's id.
func (r *Repo) Commit(files Files) string {
	r.T.Helper()
	r.Write(files)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change the files")
	return r.Git("rev-parse", "HEAD")
}

// Blob returns the id of a file in HEAD.
func (r *Repo) Blob(path string) string {
	r.T.Helper()
	return r.Git("rev-parse", "HEAD:"+path)
}

func (r *Repo) must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// Lines maps line numbers to their text.
type Lines = map[int]string

// Source returns a C file of 40 lines, some of which edits replaces.
func Source(name string, edits Lines) string {
	var text strings.Builder
	for n := 1; n <= 40; n++ {
		line, edited := edits[n]
		if !edited {
			line = fmt.Sprintf("int %s_%d = %d;", name, n, n)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// Pair returns a green upstream and downstream. Upstream's src is copied to lib:
// a.c and b.c as they are, p.c with "int ours;" on line 30, and o.c not at all.
// The flags go to git init.
func Pair(tb testing.TB, flags ...string) (up, down *Repo) {
	tb.Helper()
	up, down = New(tb, flags...), New(tb, flags...)
	pin := up.Commit(Files{"src/a.c": Source("a", nil), "src/b.c": Source("b", nil), "src/o.c": Source("o", nil), "src/p.c": Source("p", nil), "README": "upstream\n"})
	down.Write(Files{"lib/a.c": Source("a", nil), "lib/b.c": Source("b", nil), "lib/p.c": Source("p", Lines{30: "int ours;"}), "README": "downstream\n"})
	blobs := strings.Fields(up.Git("rev-parse", "HEAD:src/a.c", "HEAD:src/b.c", "HEAD:src/o.c", "HEAD:src/p.c"))
	down.Commit(Files{
		"driftgate.toml": fmt.Sprintf("[[upstream]]\nname = \"core\"\nurl = %q\nref = \"main\"\n\n[[upstream.map]]\nfrom = \"src\"\nto = \"lib\"\n", up.Dir),
		"drift-baseline.tsv": fmt.Sprintf("# driftgate-baseline: 1\n# upstream-commit: %s\nlib/a.c\t%s\nlib/b.c\t%s\n"+
			"# Divergence: We have no use for it.\nlib/o.c\t%s\t-\tomitted\n# Divergence: Our allocator needs it.\nlib/p.c\t%s\t%s\tpatch\n",
			pin, blobs[0], blobs[1], blobs[2], blobs[3], down.Git("hash-object", "lib/p.c")),
	})
	return up, down
}
