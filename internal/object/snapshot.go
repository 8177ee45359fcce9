package object

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxContent is the size of the largest file that is merged, transformed or searched.
const MaxContent = 64 << 20

// ErrMissing marks an object that a store does not hold and cannot get.
var ErrMissing = errors.New("is missing")

// ErrTooLarge marks an object that is past the limit for its use.
var ErrTooLarge = errors.New("is too large")

// Store reads objects, and checks each against its id. It is safe for concurrent use.
type Store interface {
	Tree(id ID) (Tree, error)
	// Blob returns the content of a blob, or ErrTooLarge if it has more than limit bytes.
	Blob(id ID, limit int64) ([]byte, error)
	// Open streams a blob of any size. Damage is reported by the last Read.
	Open(id ID) (content io.ReadCloser, size int64, err error)
	// Has reports whether a blob can be read without the network.
	Has(id ID) bool
	// Fetch gets, in one batch, those of the blobs that a partial clone lacks.
	Fetch(ids []ID) error
}

// Snapshot is one version of a repository's files. It is immutable.
// Its methods are public API, through package drift; what only driftgate needs is a function.
type Snapshot struct {
	Store  Store
	Format Format
	Root   ID // The zero ID is the empty tree.
}

// orEmpty lets a snapshot without a store answer ErrMissing.
func orEmpty(store Store) Store {
	if store == nil {
		return &overlay{}
	}
	return store
}

// ReadTree returns the tree with the given id; the zero ID has an empty one.
func ReadTree(s Snapshot, id ID) (Tree, error) {
	if id.IsZero() {
		return Tree{}, nil
	}
	return orEmpty(s.Store).Tree(id)
}

// Entry returns the file or folder at path, or the zero File. Symlinks are not followed.
func (s Snapshot) Entry(path string) (File, error) {
	found := File{s.Root, Folder}
	if path == "" {
		return found, nil
	}
	for name := range strings.SplitSeq(path, "/") {
		if found.Mode != Folder {
			return File{}, nil
		}
		tree, err := ReadTree(s, found.Blob)
		if err != nil {
			return File{}, fmt.Errorf("looking for %q: %w", path, err)
		}
		found = tree.find(name)
	}
	return found, nil
}

// File is Entry, but a folder counts as absent.
func (s Snapshot) File(path string) (File, error) {
	found, err := s.Entry(path)
	if found.Mode == Folder {
		return File{}, err
	}
	return found, err
}

// Content returns the bytes of a file or the target of a symlink. An absent
// file and a submodule have none.
func (s Snapshot) Content(file File) ([]byte, error) {
	if !file.Exists() || file.Mode == Submodule {
		return nil, nil
	}
	return orEmpty(s.Store).Blob(file.Blob, MaxContent)
}

// StartOfLonger returns the first byte of the longer of two files. It is not checked against its id.
func StartOfLonger(a Snapshot, inA File, b Snapshot, inB File) (byte, error) {
	longer, size, err := orEmpty(a.Store).Open(inA.Blob)
	if err != nil {
		return 0, err
	}
	defer longer.Close()
	other, otherSize, err := orEmpty(b.Store).Open(inB.Blob)
	if err != nil {
		return 0, err
	}
	defer other.Close()
	if otherSize > size {
		longer = other
	}
	var start [1]byte
	_, err = io.ReadFull(longer, start[:])
	return start[0], err
}

// NeverFetches reports whether the store is known to be no partial clone, so that nobody need ask what it holds.
func NeverFetches(s Snapshot) bool {
	store, tells := s.Store.(interface{ IsPartial() bool })
	return tells && !store.IsPartial()
}

// Holds reports whether a file's content can be read without the network.
func Holds(s Snapshot, file File) bool { return !file.Exists() || orEmpty(s.Store).Has(file.Blob) }

// Beginning returns at most the first n bytes of a file of any size. They are not checked against its id.
func Beginning(s Snapshot, file File, n int64) ([]byte, error) {
	content, size, err := orEmpty(s.Store).Open(file.Blob)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	start := make([]byte, min(n, size))
	_, err = io.ReadFull(content, start)
	return start, err
}

// Prefetch readies the content of many files at once, which spares a partial clone a round trip for each.
func Prefetch(s Snapshot, files []File) error {
	if NeverFetches(s) {
		return nil
	}
	ids := make([]ID, 0, len(files))
	for _, file := range files {
		if file.Exists() && file.Mode != Submodule {
			ids = append(ids, file.Blob)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return orEmpty(s.Store).Fetch(ids)
}
