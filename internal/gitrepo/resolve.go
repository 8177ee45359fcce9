package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/quote"
)

// ErrNoRevision marks a name that stands for no commit.
var ErrNoRevision = errors.New("no such commit, branch or tag")

// Commit is a commit and its files.
type Commit struct {
	ID object.ID
	object.Snapshot
}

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

// chooseRef completes a short name as git does. Git would let a tag shadow a
// branch; following the wrong one is a false green, so that is an error.
func chooseRef(name string, lookup func(full string) (object.ID, error)) (found object.ID, err error) {
	var foundAs string
	for _, rule := range plumbing.RefRevParseRules {
		full := fmt.Sprintf(rule, name)
		id, err := lookup(full)
		switch {
		case err != nil || !id.IsZero() && full == name:
			return id, err
		case id.IsZero() || id == found:
		case found.IsZero():
			found, foundAs = id, full
		default:
			return object.ID{}, fmt.Errorf("%s is ambiguous; write %s or %s", quote.Always(name), foundAs, full)
		}
	}
	return found, nil
}

// ref returns what a full ref points to, or the zero ID if there is no such ref.
func (r *Repo) ref(full string) (object.ID, error) {
	name := plumbing.ReferenceName(full)
	if isRef := name == plumbing.HEAD || strings.HasPrefix(full, "refs/") && name.Validate() == nil; !isRef {
		return object.ID{}, nil
	}
	if r.reftable || r.Format != object.SHA1 {
		out, err := r.git("show-ref", "--verify", "--hash", full).line()
		id, _ := object.ParseID(out)
		if exitedWith(err, 128) || exitedWith(err, 1) {
			err = nil // Left to rev-parse, which tells an absent ref from a broken repository.
		}
		return id, err
	}
	for range 8 {
		folder := r.commonDir
		if name == plumbing.HEAD {
			folder = r.GitDir
		}
		// go-git falls back to the packed ref, an older one, when it cannot read the loose one.
		loose := filepath.Join(folder, string(name))
		if content, err := os.ReadFile(loose); isDamagedRef(loose, content, err) {
			return object.ID{}, fmt.Errorf("the ref %s in %s is damaged; run git fsck there", name, r)
		}
		ref, err := dotgit.New(osfs.New(folder)).Ref(name)
		switch {
		case errors.Is(err, plumbing.ErrReferenceNotFound):
			return object.ID{}, nil
		case err != nil:
			return object.ID{}, fmt.Errorf("reading the ref %s in %s: %w", name, r, err)
		case ref.Type() == plumbing.HashReference:
			hash := ref.Hash()
			return object.FromBytes(hash[:]), nil
		}
		name = ref.Target()
	}
	return object.ID{}, fmt.Errorf("the symbolic ref %s in %s loops; run git fsck there", full, r)
}

func isDamagedRef(path string, content []byte, readErr error) bool {
	if readErr != nil {
		info, err := os.Stat(path)
		return !errors.Is(readErr, fs.ErrNotExist) && !errors.Is(readErr, syscall.ENOTDIR) && (err != nil || !info.IsDir())
	}
	_, isID := object.ParseID(strings.TrimSpace(string(content)))
	return !isID && !strings.HasPrefix(string(content), "ref: refs/")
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
	return Commit{commit, object.Snapshot{Store: r, Format: r.Format, Root: tree}}, r.withCacheAdvice(err)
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

// Branch returns the full name of the checked-out branch, or "" if HEAD is detached.
func (r *Repo) Branch() (string, error) {
	name, err := r.git("symbolic-ref", "--quiet", "HEAD").line()
	if exitedWith(err, 1) {
		return "", nil
	}
	return name, err
}

// Tags returns the names of the repository's tags.
func (r *Repo) Tags() (names []string, err error) {
	if r.reftable || r.Format != object.SHA1 {
		out, err := r.git("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").output()
		return strings.Fields(out), err
	}
	refs, err := dotgit.New(osfs.New(r.commonDir)).Refs()
	if err != nil {
		return nil, fmt.Errorf("listing the tags of %s: %w", r, err)
	}
	for _, ref := range refs {
		if name, ok := strings.CutPrefix(string(ref.Name()), "refs/tags/"); ok {
			names = append(names, name)
		}
	}
	return names, nil
}
