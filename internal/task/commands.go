package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
)

// Command prepares one of the config's commands, to run at the root of a working tree and without a shell.
func Command(ctx context.Context, root string, words []string, messages io.Writer) *exec.Cmd {
	program := words[0]
	if strings.Contains(program, "/") && !strings.HasPrefix(program, "/") {
		program = filepath.Join(root, filepath.FromSlash(program))
	}
	cmd := exec.CommandContext(ctx, program, words[1:]...) //nolint:gosec // Running the user's own command is the point.
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, messages, messages
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// RunFor runs a command that must write some files. Failure says how it failed, and an error that it could not run.
func RunFor(cmd *exec.Cmd, paths []string) (failure string, err error) {
	onDisk := func(path string) string { return filepath.Join(cmd.Dir, filepath.FromSlash(path)) }
	before := make([]fs.FileInfo, len(paths))
	for i, path := range paths {
		// File times are coarse: a write in the same tick as the last one would look like none.
		const tick = 20 * time.Millisecond
		if before[i], _ = os.Stat(onDisk(path)); before[i] != nil {
			time.Sleep(min(tick, tick-time.Since(before[i].ModTime())))
		}
	}
	err = cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return err.Error(), nil
	}
	if err != nil {
		return "", err
	}
	for i, path := range paths {
		switch after, err := os.Stat(onDisk(path)); {
		case err != nil || !after.Mode().IsRegular():
			return "it left no file " + quote.Path(path), nil //nolint:nilerr // That is the command's failure.
		case after.Size() == 0:
			return "it left " + quote.Path(path) + " empty", nil
		case worktree.Untouched(before[i], after):
			return "it did not write " + quote.Path(path) + ", which is from an earlier run", nil
		}
	}
	return "", nil
}

// Formatter returns what runs the config's formatters. A plan asks for the same text several times, and gets one run.
func (c *Checkout) Formatter() func(*drift.Formatter, string, []byte) ([]byte, error) {
	var mutex sync.Mutex
	runs := map[string]func() ([]byte, error){}
	return func(formatter *drift.Formatter, path string, content []byte) ([]byte, error) {
		key := object.SHA256.Sum("blob", content).String() + path
		mutex.Lock()
		if runs[key] == nil {
			runs[key] = sync.OnceValues(func() ([]byte, error) { return c.format(formatter, path, content) })
		}
		formatted := runs[key]
		mutex.Unlock()
		return formatted()
	}
}

func (c *Checkout) format(formatter *drift.Formatter, path string, content []byte) ([]byte, error) {
	var out, complaints bytes.Buffer
	cmd := Command(c.ctx, c.Repo.Root, formatter.Run, &complaints)
	cmd.Env = append(cmd.Environ(), "DRIFTGATE_PATH="+path)
	cmd.Stdin, cmd.Stdout = bytes.NewReader(content), &out
	var fault string
	switch err := cmd.Run(); {
	case err != nil:
		fault = fmt.Sprintf("%s %.500s", err, strings.TrimSpace(complaints.String()))
	case out.Len() == 0 && len(bytes.TrimSpace(content)) > 0:
		fault = "it printed nothing, and must write to standard output"
	default:
		return out.Bytes(), nil
	}
	return nil, fmt.Errorf("the formatter %s failed on upstream's %s (%s), so nothing was written; fix it, or its format table in %s",
		quote.Always(strings.Join(formatter.Run, " ")), quote.Path(path), quote.Line(strings.TrimSpace(fault)), drift.ConfigFile)
}
