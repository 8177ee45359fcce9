package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/edsrzf/mmap-go"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ErrNoRevision marks a name that stands for no commit.
var ErrNoRevision = errors.New("no such commit, branch or tag")

// Resolve returns the commit that a ref, an id or any other revision names.
func (r *Repo) Resolve(revision string) (history.Commit, error) {
	if revision == "" || revision[0] == '-' || quote.Line(revision) != revision {
		return history.Commit{}, r.unknown(revision)
	}
	id, ok := object.ParseID(revision)
	if ok {
		return r.Commit(id)
	}
	id, err := chooseRef(revision, r.ref)
	if err == nil && id.IsZero() {
		id = r.objects.Expand(revision) // Rows name their picks so, and may have hundreds.
	}
	if err == nil && id.IsZero() {
		id, err = r.revParse(revision)
	}
	if err != nil {
		return history.Commit{}, err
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
func (r *Repo) Commit(id object.ID) (history.Commit, error) {
	if object.FormatOf(id) != r.Format {
		return history.Commit{}, fmt.Errorf("%s is a %s id, but %s uses %s; driftgate cannot mix the two", id, object.FormatOf(id), r, r.Format)
	}
	commit, err := r.peel(id)
	if errors.Is(err, object.ErrMissing) {
		err = fmt.Errorf("%w as %s in %s; fetch it there (git fetch --unshallow, in a shallow clone)", ErrNoRevision, id, r)
	}
	commit.Store, commit.Format = r, r.Format
	return commit, r.withCacheAdvice(err)
}

func (r *Repo) peel(id object.ID) (commit history.Commit, err error) {
	if r.Format != object.SHA1 {
		return r.peelWithGit(id)
	}
	for hash := plumbing.Hash(object.Raw(&id)); ; {
		found, err := gitobject.GetObject(r.objects.Storer(), hash)
		if err != nil {
			return commit, fmt.Errorf("in %s, %w", r, err)
		}
		switch found := found.(type) {
		case *gitobject.Tag:
			hash = found.Target
		case *gitobject.Commit:
			commit.ID, commit.Root = object.FromBytes(hash[:]), object.FromBytes(found.TreeHash[:])
			for _, parent := range found.ParentHashes {
				commit.Parents = append(commit.Parents, object.FromBytes(parent[:]))
			}
			return commit, nil
		default:
			return commit, fmt.Errorf("%s in %s is a %s; name a commit, a branch or a tag", hash, r, found.Type())
		}
	}
}

// peelWithGit is for ids that go-git cannot decode. Git checks the objects that it parses.
func (r *Repo) peelWithGit(id object.ID) (commit history.Commit, err error) {
	if _, _, err = r.objects.Read(id, object.MaxContent); err != nil {
		return commit, fmt.Errorf("object %s in %s %w", id, r, err)
	}
	if commit.ID, err = r.revParse(id.String() + "^{commit}"); err != nil {
		return commit, err
	}
	text, err := r.CommitText(commit.ID)
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch named, _ := object.ParseID(value); key {
		case "tree":
			commit.Root = named
		case "parent":
			commit.Parents = append(commit.Parents, named)
		}
	}
	return commit, err
}

// Head returns the checked-out commit. On a branch without commits, its ID is zero and it has no files.
func (r *Repo) Head() (history.Commit, error) {
	id, err := r.ref("HEAD")
	if err != nil || id.IsZero() {
		return history.Commit{Snapshot: object.Snapshot{Store: r, Format: r.Format}}, err
	}
	return r.Commit(id)
}

// chooseRef completes a short name as git does. Git would let a tag shadow a
// branch; following the wrong one is a false green, so that is an error.
func chooseRef(name string, lookup func(full string) (object.ID, error)) (found object.ID, err error) {
	var foundAs string
	for _, rule := range plumbing.RefRevParseRules {
		full := fmt.Sprintf(rule, name)
		id, err := lookup(full)
		switch {
		case err != nil:
			return id, err
		case full == name && !id.IsZero():
			return id, nil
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
func (r *Repo) ref(full string) (object.ID, error) { return r.looseRefOr(full, r.packedRef) }

// looseRefOr is ref, with a look-up for the refs that have no file of their own.
func (r *Repo) looseRefOr(full string, packed func(plumbing.ReferenceName) (object.ID, error)) (object.ID, error) {
	name := plumbing.ReferenceName(full)
	isFullName := strings.HasPrefix(full, "refs/") && name.Validate() == nil
	if name != plumbing.HEAD && !isFullName {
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
		loose := filepath.Join(folder, string(name))
		content, err := os.ReadFile(loose)
		switch ref := plumbing.NewReferenceFromStrings(string(name), strings.TrimSpace(string(content))); {
		case isDamagedRef(loose, content, err):
			// go-git's own look-up would fall back to the packed ref, an older one.
			return object.ID{}, fmt.Errorf("the ref %s in %s is damaged; run git fsck there", name, r)
		case err != nil:
			return packed(name)
		case ref.Type() == plumbing.HashReference:
			hash := ref.Hash()
			return object.FromBytes(hash[:]), nil
		default:
			name = ref.Target()
		}
	}
	return object.ID{}, fmt.Errorf("the symbolic ref %s in %s loops; run git fsck there", full, r)
}

// packedRef searches the file's bytes. go-git decodes every line for each look-up,
// which in a mirror with a ref for each pull request takes longer than the check.
func (r *Repo) packedRef(name plumbing.ReferenceName) (object.ID, error) {
	file, err := os.Open(filepath.Join(r.commonDir, "packed-refs"))
	if errors.Is(err, fs.ErrNotExist) {
		return object.ID{}, nil
	} else if err != nil {
		return object.ID{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() == 0 {
		return object.ID{}, err
	}
	lines, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return object.ID{}, err
	}
	defer func() { _ = lines.Unmap() }() // Nothing was written.
	if lines[len(lines)-1] == '\n' {
		before, _, found := bytes.Cut(lines, []byte(" "+name+"\n"))
		if id, ok := object.ParseID(string(before[bytes.LastIndexByte(before, '\n')+1:])); ok || !found {
			return id, nil
		}
	}
	return object.ID{}, fmt.Errorf("packed-refs in %s is damaged; run git fsck there", r)
}

func isDamagedRef(path string, content []byte, readErr error) bool {
	switch {
	case errors.Is(readErr, fs.ErrNotExist), errors.Is(readErr, syscall.ENOTDIR):
		return false
	case readErr != nil:
		info, err := os.Stat(path)
		return err != nil || !info.IsDir() // A folder holds other refs.
	}
	_, isID := object.ParseID(strings.TrimSpace(string(content)))
	return !isID && !strings.HasPrefix(string(content), "ref: refs/")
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

// DateTags returns the commits of some tags, with their dates. It leaves out those that cannot be read.
func (r *Repo) DateTags(names []string) map[string]history.Commit {
	packed := r.packedRef
	if len(names) > 8 {
		packed = r.allPackedRefs()
	}
	return r.dateEach(names, func(name string) object.ID {
		id, err := r.looseRefOr("refs/tags/"+name, packed)
		if err == nil && id.IsZero() {
			id, _ = r.revParse("refs/tags/" + name)
		}
		return id
	})
}

// allPackedRefs reads the file once, for many look-ups. A line that is damaged names no ref.
func (r *Repo) allPackedRefs() func(plumbing.ReferenceName) (object.ID, error) {
	lines, err := os.ReadFile(filepath.Join(r.commonDir, "packed-refs"))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	refs := map[string]object.ID{}
	for line := range strings.Lines(string(lines)) {
		target, name, _ := strings.Cut(line, " ")
		refs[name], _ = object.ParseID(target)
	}
	return func(name plumbing.ReferenceName) (object.ID, error) { return refs[string(name)+"\n"], err }
}

// DateTags is [Repo.DateTags], and fetches the commits in one batch.
func (rm *Remote) DateTags(names []string) map[string]history.Commit {
	refs, _ := rm.Refs() // Without them, no tag can be read.
	var ids []object.ID
	for _, name := range names {
		if id, listed := refs["refs/tags/"+name]; listed {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 || rm.ensure(ids...) != nil {
		return nil
	}
	return rm.cache.dateEach(names, func(name string) object.ID { return refs["refs/tags/"+name] })
}

func (r *Repo) dateEach(names []string, target func(name string) object.ID) map[string]history.Commit {
	dated, known := map[string]history.Commit{}, map[object.ID]history.Commit{}
	for _, name := range names {
		id := target(name)
		commit, isKnown := known[id]
		if !isKnown {
			commit = r.dated(id)
			known[id] = commit
		}
		if !commit.ID.IsZero() {
			dated[name] = commit
		}
	}
	return dated
}

// dated returns the zero Commit for one that cannot be read.
func (r *Repo) dated(id object.ID) history.Commit {
	commit, err := r.Commit(id)
	if err != nil {
		return history.Commit{}
	}
	text, err := r.CommitText(commit.ID)
	if err != nil {
		return history.Commit{}
	}
	commit.Date = committerDate(text)
	return commit
}

// committerDate reads the line "committer NAME <ADDRESS> SECONDS ZONE". Like git, it takes a bad date for 1970.
func committerDate(commit string) time.Time {
	_, line, _ := strings.Cut(commit, "\ncommitter ")
	line, _, _ = strings.Cut(line, "\n")
	number, _, _ := strings.Cut(strings.TrimSpace(line[strings.LastIndexByte(line, '>')+1:]), " ")
	seconds, _ := strconv.ParseInt(number, 10, 64)
	return time.Unix(seconds, 0).UTC()
}
