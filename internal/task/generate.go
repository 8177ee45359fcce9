package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/worktree"
	"github.com/driftgate/driftgate/mirror"
)

// Generation is one run of a generator.
type Generation struct {
	*drift.Generator
	Upstream drift.Snapshot // Has its inputs.
}

// Failed returns the outputs of a run that gave none.
func (g Generation) Failed(why string) map[string]mirror.Output {
	outputs := map[string]mirror.Output{}
	for _, path := range g.Outputs {
		outputs[path] = mirror.Output{Failure: fmt.Errorf("the generator %s failed: %s", g.command(), why)}
	}
	return outputs
}

func (g Generation) command() string { return quote.Always(git.Redact(strings.Join(g.Run, " "))) }

// Generate runs generators in turn, at the root of one scratch copy of the working tree, and returns their outputs by path.
// The copy first gets some edits, whose blobs source has; both may be nil. The working tree does not change.
//
// A generator that fails gives outputs with a Failure. One that cannot be started is an error.
func (c *Checkout) Generate(runs []Generation, source object.Store, edits []object.Edit, messages io.Writer) (map[string]mirror.Output, error) {
	outputs := map[string]mirror.Output{}
	if len(runs) == 0 {
		return outputs, nil
	}
	// Ctrl-C must not end the process before the copy is removed.
	ctx, restoreSignals := signal.NotifyContext(c.ctx, os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	scratch, err := c.Scratch(ctx, source, edits)
	if err != nil {
		return nil, err
	}
	defer scratch.Remove()
	for _, run := range runs {
		made, err := c.generate(ctx, scratch, run, messages)
		if ctx.Err() != nil {
			return nil, fmt.Errorf("the generator %s was interrupted, and nothing was written", run.command())
		}
		if err != nil {
			return nil, fmt.Errorf("the generator %s could not run, so nothing was written: %w", run.command(), err)
		}
		maps.Copy(outputs, made)
	}
	return outputs, nil
}

// Prover returns what proves generated files. It runs each generator once on each version of upstream, after the edits of [Checkout.Generate].
// A generator that is not installed proves nothing, like one that fails.
func (c *Checkout) Prover(source object.Store, edits []object.Edit, messages io.Writer) mirror.Prover {
	type key struct {
		generator *drift.Generator
		upstream  object.ID
	}
	made := map[key]map[string]mirror.Output{}
	return func(generator *drift.Generator, upstream drift.Snapshot) (map[string]mirror.Output, error) {
		k, run := key{generator, upstream.Root}, Generation{generator, upstream}
		if made[k] != nil {
			return made[k], nil
		}
		outputs, err := c.Generate([]Generation{run}, source, edits, messages)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			outputs, err = run.Failed(errors.Unwrap(err).Error()), nil
		}
		made[k] = outputs
		return outputs, err
	}
}

func (c *Checkout) generate(ctx context.Context, scratch *worktree.Scratch, run Generation, messages io.Writer) (map[string]mirror.Output, error) {
	inputs, err := scratch.TempDir()
	if err != nil {
		return nil, err
	}
	if err := run.writeInputs(inputs); err != nil {
		return nil, err
	}
	if err := scratch.MakeRoom(run.Outputs); err != nil {
		return nil, err
	}
	var leftOut string
	if len(scratch.LeftOut) > 0 {
		leftOut = "; its copy of the working tree lacks what is ignored and very large: " + quote.List(scratch.LeftOut)
	}
	command := func() *exec.Cmd {
		cmd := Command(ctx, scratch.Root, run.Run, messages)
		cmd.Env = append(git.WithoutRepository(cmd.Environ()), "DRIFTGATE_UPSTREAM="+inputs)
		return cmd
	}
	first := command()
	failure, err := RunFor(first, run.Outputs)
	if failure != "" && first.ProcessState.Success() && scratch.Delete(run.Outputs) {
		// Like make, it may spare an output that it takes to be up to date.
		if again, err := RunFor(command(), run.Outputs); again == "" && err == nil {
			failure = ""
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, leftOut)
	}
	if failure != "" {
		return run.Failed(failure + leftOut), nil
	}
	files, err := scratch.Store(run.Outputs)
	if err != nil {
		return nil, err
	}
	outputs := map[string]mirror.Output{}
	for _, path := range run.Outputs {
		if !files[path].IsRegular() {
			return run.Failed("it left a symlink at " + quote.Path(path)), nil
		}
		outputs[path] = mirror.Output{Blob: object.Snapshot{Store: c.Repo, Format: c.Repo.Format}.BlobOf(path, files[path])}
	}
	return outputs, nil
}

// writeInputs fills an empty directory.
func (g Generation) writeInputs(dir string) error {
	inputs, err := g.InputFiles(g.Upstream)
	if err != nil {
		return err
	}
	files := make([]drift.File, len(inputs))
	for i, input := range inputs {
		files[i] = input.File
	}
	if err := object.Prefetch(g.Upstream, files); err != nil {
		return err
	}
	// Nothing can be written beyond a root, whatever upstream's names and symlinks are.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, input := range inputs {
		if err := writeInput(root, g.Upstream, input); err != nil {
			return fmt.Errorf("laying out upstream's %s: %w", quote.Path(input.Path), err)
		}
	}
	return nil
}

func writeInput(root *os.Root, tree drift.Snapshot, input object.Edit) error {
	if !object.ValidPath(input.Path) {
		return os.ErrInvalid
	}
	name := filepath.FromSlash(input.Path)
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	switch input.File.Mode {
	case object.Submodule:
		return root.Mkdir(name, 0o700)
	case object.Symlink:
		target, err := tree.Content(input.File)
		if err != nil {
			return err
		}
		if filepath.IsAbs(string(target)) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), string(target))) {
			return fmt.Errorf("it is a symlink that leads out of the upstream; narrow inputs in %s", drift.ConfigFile)
		}
		return root.Symlink(string(target), name)
	default:
	}
	content, _, err := tree.Store.Open(input.File.Blob)
	if err != nil {
		return err
	}
	defer content.Close()
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, os.FileMode(input.File.Mode).Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}
