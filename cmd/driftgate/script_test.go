package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"driftgate": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams(t, filepath.Join("..", "..", "testdata", "script")))
}

func scriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, gittest.Environment()...)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, "cache"))
			env.Setenv("DRIFTGATE_OSV_API", "none") // No script may reach the real one.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "pair": pair, "commit": commitAll, "source": source, "put": put, "replace": replace, "capture": capture,
			"host": host,
		},
	}
}

func needs(ts *testscript.TestScript, negated bool, args []string, count int, usage string) {
	if negated || len(args) < count {
		ts.Fatalf("usage: %s", usage)
	}
}

// exits runs a program, and wants exactly one exit code: "! exec" would accept any failure.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 2, "exits CODE PROGRAM ARG...")
	code := 0
	if exit, failed := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); failed {
		code = exit.ExitCode()
	} else if _, err := exec.LookPath(args[1]); err != nil {
		ts.Fatalf("%v", err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("the program panicked")
	}
}

func gitCommand(ts *testscript.TestScript, dir string, args ...string) string {
	ts.Check(ts.Exec("git", append([]string{"-C", ts.MkAbs(dir), "-c", "maintenance.auto=false"}, args...)...))
	return strings.TrimSpace(ts.ReadFile("stdout"))
}

func write(ts *testscript.TestScript, path, content string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(path)), 0o750))
	ts.Check(os.WriteFile(ts.MkAbs(path), []byte(content), 0o600))
}

// unescape reads Go's escapes, so that a script can hold any bytes.
func unescape(ts *testscript.TestScript, text string) string {
	value, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return value
}

// pair makes $WORK/up and $WORK/down, green. Upstream's src is copied to lib:
// a.c and b.c as they are, p.c with "int ours;" on line 30, and o.c not at all.
func pair(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 0, "pair")
	up, down := filepath.Join(ts.Getenv("WORK"), "up"), filepath.Join(ts.Getenv("WORK"), "down")
	for _, name := range []string{"a", "b", "o", "p"} {
		write(ts, up+"/src/"+name+".c", gittest.Source(name, nil))
	}
	write(ts, up+"/README", "upstream\n")
	commitAll(ts, false, []string{up, "Start"})
	write(ts, down+"/lib/a.c", gittest.Source("a", nil))
	write(ts, down+"/lib/b.c", gittest.Source("b", nil))
	write(ts, down+"/lib/p.c", gittest.Source("p", gittest.Lines{30: "int ours;"}))
	write(ts, down+"/README", "downstream\n")
	write(ts, down+"/driftgate.toml", "[[upstream]]\nname = \"core\"\nurl = \"../up\"\nref = \"main\"\n\n[[upstream.map]]\nfrom = \"src\"\nto = \"lib\"\n")
	ids := strings.Fields(gitCommand(ts, up, "rev-parse", "HEAD", "HEAD:src/a.c", "HEAD:src/b.c", "HEAD:src/o.c", "HEAD:src/p.c"))
	write(ts, down+"/drift-baseline.tsv", fmt.Sprintf("# driftgate-baseline: 1\n# upstream-commit: %s\nlib/a.c\t%s\nlib/b.c\t%s\n"+
		"# Divergence: We have no use for it.\nlib/o.c\t%s\t-\tomitted\n# Divergence: Our allocator needs it.\nlib/p.c\t%s\t%s\tpatch\n",
		ids[0], ids[1], ids[2], ids[3], ids[4], gitCommand(ts, up, "hash-object", down+"/lib/p.c")))
	commitAll(ts, false, []string{down, "Start"})
}

// commitAll commits a whole working tree, and first makes it a repository if it is none.
func commitAll(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 1, "commit DIR [MESSAGE]")
	if _, err := os.Stat(filepath.Join(ts.MkAbs(args[0]), ".git")); err != nil {
		gitCommand(ts, args[0], "init", "--quiet", "--initial-branch=main")
	}
	gitCommand(ts, args[0], "add", "--all", "--force")
	gitCommand(ts, args[0], "commit", "--quiet", "--allow-empty", "--message="+append(args, "Change the files")[1])
}

// source writes gittest's C file of 40 lines.
func source(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 2, "source FILE NAME [LINE=TEXT]...")
	edits := gittest.Lines{}
	for _, edit := range args[2:] {
		line, text, _ := strings.Cut(edit, "=")
		number, err := strconv.Atoi(line)
		ts.Check(err)
		edits[number] = text
	}
	write(ts, args[0], gittest.Source(args[1], edits))
}

func put(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 2, "put FILE TEXT")
	write(ts, unescape(ts, args[0]), unescape(ts, args[1]))
}

func replace(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 3, "replace FILE OLD NEW")
	content, old := ts.ReadFile(args[0]), unescape(ts, args[1])
	if !strings.Contains(content, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	write(ts, args[0], strings.Replace(content, old, unescape(ts, args[2]), 1))
}

// capture keeps the last command's output in a variable.
func capture(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 1, "capture VARIABLE")
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

// host serves a folder on loopback, at $HOST. /moved/ redirects there, and /private/ wants the login me:secret.
// A path that the folder lacks gets the file of that name at its top. Each answer is noted in $WORK/requests.
func host(ts *testscript.TestScript, negated bool, args []string) {
	needs(ts, negated, args, 1, "host DIR")
	dir, log := ts.MkAbs(args[0]), filepath.Join(ts.Getenv("WORK"), "requests")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		content, err := os.ReadFile(filepath.Join(dir, path.Clean(r.URL.Path)))
		if err != nil {
			content, err = os.ReadFile(filepath.Join(dir, name))
		}
		etag := fmt.Sprintf(`"%x"`, sha256.Sum256(content))
		user, password, _ := r.BasicAuth()
		status := http.StatusOK
		switch {
		case strings.HasPrefix(r.URL.Path, "/moved/"):
			w.Header().Set("Location", "/private/"+name+"?signature=1")
			status = http.StatusFound
		case strings.HasPrefix(r.URL.Path, "/private/") && user+":"+password != "me:secret":
			status = http.StatusUnauthorized
		case err != nil:
			status = http.StatusNotFound
		case r.Header.Get("If-None-Match") == etag:
			status = http.StatusNotModified
		}
		earlier, _ := os.ReadFile(log)
		_ = os.WriteFile(log, fmt.Appendf(earlier, "%d %s\n", status, r.URL), 0o600)
		w.Header().Set("ETag", etag)
		if w.WriteHeader(status); status == http.StatusOK {
			_, _ = w.Write(content)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("HOST", server.URL)
}
