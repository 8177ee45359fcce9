package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/edsrzf/mmap-go"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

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
func (r *Repo) ref(full string) (object.ID, error) {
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
			return r.packedRef(name)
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
