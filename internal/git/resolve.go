package git

import (
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ErrNoRevision marks a name that stands for no commit.
var ErrNoRevision = errors.New("no such commit, branch or tag")

// Commit is the one commit type of the program.
type Commit = history.Commit

// Resolve returns the commit that a ref, an id or any other revision names.
func (r *Repo) Resolve(revision string) (Commit, error) {
	if revision == "" || revision[0] == '-' || quote.Line(revision) != revision {
		return Commit{}, r.unknown(revision)
	}
	id, ok := object.ParseID(revision)
	if ok {
		return r.Commit(id)
	}
	id, err := chooseRef(revision, r.ref)
	if err == nil && id.IsZero() {
		id, err = r.revParse(revision)
	}
	if err != nil {
		return Commit{}, err
	}
	return r.Commit(id)
}

func (r *Repo) unknown(revision string) error {
	return fmt.Errorf("%w as %s in %s; check the name, or fetch it there", ErrNoRevision, quote.Always(revision), r)
}

func (r *Repo) revParse(revision string) (object.ID, error) {
	out, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision).line()
	id, ok := object.ParseID(out)
	switch {
	case err != nil && !exitedWith(err, 1):
		return id, fmt.Errorf("resolving %s in %s: %w", quote.Always(revision), r, err)
	case !ok:
		return id, r.unknown(revision)
	}
	return id, nil
}

// Commit reads a commit, or the commit behind a tag.
func (r *Repo) Commit(id object.ID) (Commit, error) {
	if object.FormatOf(id) != r.Format {
		return Commit{}, fmt.Errorf("%s is a %s id, but %s uses %s; driftgate cannot mix the two", id, object.FormatOf(id), r, r.Format)
	}
	commit, tree, err := r.peel(id)
	if errors.Is(err, object.ErrMissing) {
		err = fmt.Errorf("%w as %s in %s; fetch it there (git fetch --unshallow, in a shallow clone)", ErrNoRevision, id, r)
	}
	return Commit{ID: commit, Snapshot: object.Snapshot{Store: r, Format: r.Format, Root: tree}}, r.withCacheAdvice(err)
}

func (r *Repo) peel(id object.ID) (commit, tree object.ID, err error) {
	if r.Format != object.SHA1 {
		// go-git cannot decode these ids. Git checks the objects that it parses.
		if _, _, err = r.objects.Read(id, object.MaxContent); err != nil {
			return commit, tree, fmt.Errorf("object %s in %s %w", id, r, err)
		}
		if commit, err = r.revParse(id.String() + "^{commit}"); err == nil {
			tree, err = r.revParse(id.String() + "^{tree}")
		}
		return commit, tree, err
	}
	for hash := plumbing.Hash(object.Raw(&id)); ; {
		found, err := gitobject.GetObject(r.objects.Storer(), hash)
		if err != nil {
			return commit, tree, fmt.Errorf("in %s, %w", r, err)
		}
		switch found := found.(type) {
		case *gitobject.Tag:
			hash = found.Target
		case *gitobject.Commit:
			return object.FromBytes(hash[:]), object.FromBytes(found.TreeHash[:]), nil
		default:
			return commit, tree, fmt.Errorf("%s in %s is a %s; name a commit, a branch or a tag", hash, r, found.Type())
		}
	}
}

// Head returns the checked-out commit. On a branch without commits, its ID is zero and it has no files.
func (r *Repo) Head() (Commit, error) {
	id, err := r.ref("HEAD")
	if err != nil || id.IsZero() {
		return Commit{Snapshot: object.Snapshot{Store: r, Format: r.Format}}, err
	}
	return r.Commit(id)
}
