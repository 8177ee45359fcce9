package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// setting is a config value for one run of git. It travels in the environment, out of the process list.
type setting struct{ key, value string }

// command is one run of the git program.
type command struct {
	ctx      context.Context //nolint:containedctx // As in exec.Cmd.
	dir      string
	args     []string
	env      []string
	settings []setting
	stdin    io.Reader
	progress io.Writer // Gets standard error too.
	detached bool      // It cannot use the terminal, and its children end with it.
	isOnline bool      // See [command.online].
}

func (r *Repo) git(args ...string) *command {
	c := &command{ctx: r.ctx, dir: r.folder(), args: args, env: slices.Clone(r.env), settings: slices.Clone(r.settings)}
	if r.Root == "" {
		c.env = append(c.env, "GIT_DIR="+r.GitDir)
	} else if slices.Contains(r.env, "GIT_DIR="+r.GitDir) {
		c.env = append(c.env, "GIT_WORK_TREE="+r.Root)
	}
	if r.remote != nil {
		c.detached = r.remote.access.Unattended
	}
	return c
}

// folder is where git runs.
func (r *Repo) folder() string { return cmp.Or(r.Root, r.GitDir) }

func (c *command) with(env ...string) *command {
	c.env = append(c.env, env...)
	return c
}

func (c *command) set(key, value string) *command {
	c.settings = append(c.settings, setting{key, value})
	return c
}

func (c *command) input(text string) *command {
	c.stdin = strings.NewReader(text)
	return c
}

// inputPaths is input for a command that is run with -z and --stdin.
func (c *command) inputPaths(paths []string) *command {
	return c.input(strings.Join(paths, "\x00") + "\x00")
}

// repositoryVariables tie git to one repository. A hook inherits them, and they must not reach another.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_CONFIG",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DEFAULT_HASH",
}

// WithoutRepository returns an environment without the variables that tie git to one repository, as a hook's do.
func WithoutRepository(env []string) []string {
	return slices.DeleteFunc(env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

func (c *command) environment() []string {
	env := WithoutRepository(os.Environ())
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, s := range c.settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	// Objects are read in process without replace refs, so git must see the same ones.
	env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count), "GIT_NO_REPLACE_OBJECTS=1")
	return append(env, c.env...)
}

// gitError is git's refusal. It has no ExitCode method, which the cli package would obey.
type gitError struct {
	verb, message string
	status        int
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git %s: %s", e.verb, cmp.Or(e.message, "exit status "+strconv.Itoa(e.status)))
}

func exitedWith(err error, status int) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && failure.status == status
}

// gitSaid reports whether git failed with one of some phrases.
func gitSaid(err error, phrases ...string) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(failure.message, phrase) })
}

// output asks for git's version only where it can matter, which spares most checks a process.
func (c *command) output() (string, error) {
	if len(c.settings) > 0 {
		if err := needRecentGit(); err != nil {
			return "", err
		}
	}
	out, err := c.execute()
	const fatal, badUsage = 128, 129
	if exitedWith(err, fatal) || exitedWith(err, badUsage) {
		if tooOld := needRecentGit(); tooOld != nil {
			return out, tooOld
		}
	}
	return out, err
}

func (c *command) execute() (string, error) {
	ctx, stop := context.WithCancelCause(c.ctx)
	defer stop(nil)
	cmd := exec.CommandContext(ctx, "git", c.args...)
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.environment(), c.stdin, &stdout, &stderr
	if c.progress != nil {
		cmd.Stderr = io.MultiWriter(&stderr, c.progress)
	}
	// A daemon that git starts, such as an ssh master, may hold the pipes open.
	cmd.WaitDelay = 5 * time.Second
	supervise(cmd, c.detached)
	if c.isOnline {
		watchdog, err := watch(cmd, !c.detached && hasTerminal(), stop)
		if err != nil {
			return "", err
		}
		defer watchdog.close()
	}
	began := time.Now()
	err := cmd.Run()
	zerolog.Ctx(c.ctx).Debug().Str("command", quote.Line(Redact(strings.Join(c.args, " ")))).Dur("took", time.Since(began)).Msg("ran git")
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("git %s was stopped: %w", c.args[0], context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("this needs the git program, which is not on PATH; install git (check --rev on local repositories works without it)")
	case exited:
		return stdout.String(), &gitError{c.args[0], gist(stderr.String()), exit.ExitCode()}
	case errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	}
	return stdout.String(), err
}

func (c *command) run() error {
	_, err := c.output()
	return err
}

func (c *command) line() (string, error) {
	out, err := c.output()
	return strings.TrimSpace(out), err
}

// gist returns git's last words on one line, without its progress meters.
func gist(stderr string) string {
	var kept []string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.Contains(line, "\r") {
			kept = append(kept, strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "))
		}
	}
	return quote.Line(Redact(strings.Join(kept[max(0, len(kept)-8):], " ")))
}

// fields splits the output of a command that was run with -z.
func fields(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}

// MaxPathspecs is how many paths can limit a command.
const MaxPathspecs = 200

// pathspecs returns the arguments that limit a command to some paths. With the
// root among them, or too many for a command line, it is not limited.
func pathspecs(paths []string) []string {
	args := []string{"--"}
	if len(paths) > MaxPathspecs || slices.Contains(paths, "") {
		return args
	}
	for _, path := range paths {
		args = append(args, ":(top,literal)"+path)
	}
	return args
}

// oldestGit is the first release that takes settings from the environment. An
// older one would pass over them in silence, and they hold our safeguards.
var oldestGit = []int{2, 31}

var errOldGit = errors.New("the git on PATH is too old")

// needRecentGit refuses a git that is too old. It asks once for each process.
var needRecentGit = sync.OnceValue(func() error {
	out, _ := exec.CommandContext(context.Background(), "git", "version").Output() // The command itself reports a git that cannot run.
	return refuseOldGit(string(out))
})

// refuseOldGit reads the output of git version. One that it cannot read gets the benefit of the doubt.
func refuseOldGit(output string) error {
	var major, minor int
	read, _ := fmt.Sscanf(output, "git version %d.%d", &major, &minor)
	if read < 2 || slices.Compare([]int{major, minor}, oldestGit) >= 0 {
		return nil
	}
	return fmt.Errorf("%w: it is %d.%d, and driftgate needs git %d.%d or later; install a newer one", errOldGit, major, minor, oldestGit[0], oldestGit[1])
}
