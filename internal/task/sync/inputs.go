package sync

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/threeway"
	"github.com/driftgate/driftgate/mirror"
)

// layOutInputs writes a generator's inputs into an empty folder. In a pick, they have the picked commits, or else failure says why not.
func (r *run) layOutInputs(u *Upstream, generator *drift.Generator, folder string) (failure string, err error) {
	tree := u.Upstream
	picks, err := r.picksFor(u, generator)
	if err == nil && len(r.picks) > 0 {
		failure, err = declinedInPin(u, generator, r.picks)
	}
	for i := 0; i < len(picks) && err == nil && failure == ""; i++ {
		tree, failure, err = withCommit(tree, generator, &picks[i])
	}
	if err != nil || failure != "" {
		return failure, err
	}
	inputs, err := generator.InputFiles(tree)
	if err != nil {
		return "", err
	}
	var files []drift.File
	for _, input := range inputs {
		files = append(files, input.File)
	}
	if err := object.Prefetch(tree, files); err != nil {
		return "", err
	}
	// Nothing can be written beyond a root, whatever upstream's names and symlinks are.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, input := range inputs {
		if err := writeInput(root, tree, input); err != nil {
			return "", fmt.Errorf("laying out upstream's %s: %w", quote.Path(input.Path), err)
		}
	}
	return "", nil
}

// picksFor returns, in a pick, its commits and those that the outputs have from earlier ones, oldest first.
func (r *run) picksFor(u *Upstream, generator *drift.Generator) ([]mirror.Commit, error) {
	if len(r.picks) == 0 {
		return nil, nil
	}
	ids, unknown, err := commits.ResolvePicks(u.Side, u.Baseline.Record(generator.Outputs[0]).Why().Picks())
	if err == nil && len(unknown) > 0 {
		err = fmt.Errorf("upstream no longer has the picked %s", quote.List(unknown))
	}
	if err != nil {
		return nil, err
	}
	for _, pick := range r.picks {
		if !pick.InPin && !slices.Contains(ids, pick.ID) {
			ids = append(ids, pick.ID)
		}
	}
	if ids, err = commits.InOrder(u.Side, ids); err != nil {
		return nil, err
	}
	loaded, err := commits.Load(u.Side, ids)
	return commits.Plain(loaded), err
}

// declinedInPin names a declined commit that the pin's inputs have, and that a pick would bring along, or is "".
func declinedInPin(u *Upstream, generator *drift.Generator, picks []mirror.Commit) (failure string, err error) {
	_, declined, err := commits.Noted(u.Side)
	if err != nil {
		return "", err
	}
	for _, c := range declined {
		changed, err := object.Changed(c.Before, c.After, nil)
		if err != nil {
			return "", err
		}
		isWanted := slices.ContainsFunc(picks, func(pick mirror.Commit) bool { return pick.ID == c.ID })
		if !isWanted && slices.ContainsFunc(changed, generator.Reads) {
			return "its inputs have the declined " + object.Short(c.ID) + ", so generate by hand and record the output", nil
		}
	}
	return "", nil
}

// withCommit merges a commit's changes to the inputs into a tree.
func withCommit(tree drift.Snapshot, generator *drift.Generator, commit *mirror.Commit) (_ drift.Snapshot, failure string, err error) {
	differences, err := object.Differences(commit.Before, commit.After)
	if err != nil {
		return tree, "", err
	}
	tree.Store = object.Either(tree.Store, commit.After.Store)
	var edits []object.Edit
	for _, d := range slices.DeleteFunc(differences, func(d object.Difference) bool { return !generator.Reads(d.Path) }) {
		held, err := tree.BlobAt(d.Path)
		if err != nil {
			return tree, "", err
		}
		change := threeway.Change{Before: tree.BlobOf(d.Path, d.Before), After: tree.BlobOf(d.Path, d.After)}
		merged, err := change.Merge(held, threeway.Options{})
		if err != nil || !merged.IsClean() {
			return tree, object.Short(commit.ID) + " does not merge into its input " + quote.Path(d.Path) + ", so pick the earlier commits too", err
		}
		edits = append(edits, merged.Edit(d.Path))
	}
	tree, err = tree.With(edits...)
	return tree, "", err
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
		if filepath.IsAbs(string(target)) || !filepath.IsLocal(filepath.Join(filepath.Dir(name), string(target))) {
			return fmt.Errorf("it is a symlink that leads out of the upstream; narrow inputs in %s", drift.ConfigFile)
		}
		return cmp.Or(err, root.Symlink(string(target), name))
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
	return cmp.Or(err, out.Close())
}
