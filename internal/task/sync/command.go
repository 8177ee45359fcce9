package sync

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// commandFor prepares one of the config's commands, at the downstream's root and without a shell.
func (r *run) commandFor(ctx context.Context, words []string, env ...string) *exec.Cmd {
	program := words[0]
	if strings.Contains(program, "/") && !strings.HasPrefix(program, "/") {
		program = r.w.DiskPath(program)
	}
	cmd := exec.CommandContext(ctx, program, words[1:]...) //nolint:gosec // Running the user's own command is the point.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.w.Repo.Root, r.Messages, r.Messages, 5*time.Second
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

// statBeforeRun notes how some files stand, so that staleArtifact can tell whether a command has written them.
func (r *run) statBeforeRun(paths []string) []fs.FileInfo {
	before := make([]fs.FileInfo, len(paths))
	for i, path := range paths {
		// File times are coarse: a write in the same tick as the last one would look like none.
		const tick = 20 * time.Millisecond
		if before[i], _ = os.Stat(r.w.DiskPath(path)); before[i] != nil {
			time.Sleep(min(tick, tick-time.Since(before[i].ModTime())))
		}
	}
	return before
}

// staleArtifact says which file a command has failed to write, or is "".
func (r *run) staleArtifact(paths []string, before []fs.FileInfo) string {
	for i, path := range paths {
		switch after, err := os.Stat(r.w.DiskPath(path)); {
		case err != nil || !after.Mode().IsRegular():
			return "it left no file " + quote.Path(path)
		case after.Size() == 0:
			return "it left " + quote.Path(path) + " empty"
		case worktree.Untouched(before[i], after):
			return "it did not write " + quote.Path(path) + ", which is from an earlier run"
		}
	}
	return ""
}

// formatter returns what runs the config's formatters. A plan asks for the same text several times, and gets one run.
func (r *run) formatter(ctx context.Context) func(*drift.Formatter, string, []byte) ([]byte, error) {
	var mutex sync.Mutex
	runs := map[string]func() ([]byte, error){}
	return func(formatter *drift.Formatter, path string, content []byte) ([]byte, error) {
		key := object.SHA256.Sum("blob", content).String() + path
		mutex.Lock()
		if runs[key] == nil {
			runs[key] = sync.OnceValues(func() ([]byte, error) { return r.runFormatter(ctx, formatter, path, content) })
		}
		formatted := runs[key]
		mutex.Unlock()
		return formatted()
	}
}

func (r *run) runFormatter(ctx context.Context, formatter *drift.Formatter, path string, content []byte) ([]byte, error) {
	var out, complaints bytes.Buffer
	cmd := r.commandFor(ctx, formatter.Run, "DRIFTGATE_PATH="+path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(content), &out, &complaints
	var fault string
	switch err := cmd.Run(); {
	case err != nil:
		fault = fmt.Sprintf("%s %.500s", err, strings.TrimSpace(complaints.String()))
	case out.Len() == 0 && len(bytes.TrimSpace(content)) > 0:
		fault = "it printed nothing, and must write to standard output"
	default:
		return out.Bytes(), nil
	}
	return nil, fmt.Errorf("the formatter %s failed on upstream's %s (%s), so nothing was written; mend it, or its format table in %s",
		quote.Always(strings.Join(formatter.Run, " ")), quote.Path(path), quote.Line(strings.TrimSpace(fault)), drift.ConfigFile)
}
