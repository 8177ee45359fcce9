package object

import "fmt"

// The limits of a walk. They stop a small repository whose trees expand without end.
const (
	MaxPaths = 5_000_000
	MaxDepth = 512
	// MaxFolderPath is in bytes. No common system can check out a longer one.
	MaxFolderPath = 4096
)

// ErrTooManyPaths ends a walk that passes MaxPaths.
var ErrTooManyPaths = fmt.Errorf("the tree holds more than %d paths, which is the limit; narrow the scope with from, include or exclude", MaxPaths)

// Walker lists the files at and below a path, in the byte order of their paths.
type Walker struct {
	Path []byte // Of the current file. Next overwrites it.
	File File

	snapshot Snapshot
	enter    func(folder string) bool
	stack    []frame
	pending  File // The entry that the walk starts at, until Next has taken it.
	seen     int
	err      error
}

type frame struct {
	rest   Tree
	prefix int // Length of the folder's path, with its slash.
}

// Walk starts at the file or folder from, and names what it finds as if that
// stood at the path as. It reads only the folders that enter accepts.
func (s Snapshot) Walk(from, as string, enter func(folder string) bool) *Walker {
	w := &Walker{Path: []byte(as), snapshot: s, enter: enter}
	w.pending, w.err = s.Entry(from)
	return w
}

// Next moves to the next file. After it returns false, Err tells whether the list was whole.
func (w *Walker) Next() bool {
	if start := w.pending; start.Exists() {
		w.pending = File{}
		if w.take(start) {
			return true
		}
	}
	var entry Entry
	for len(w.stack) > 0 && w.err == nil {
		top := &w.stack[len(w.stack)-1]
		if !top.rest.Next(&entry) {
			w.stack = w.stack[:len(w.stack)-1]
			continue
		}
		w.Path = append(w.Path[:top.prefix], entry.Name...)
		if w.seen++; w.seen > MaxPaths {
			w.err = ErrTooManyPaths
		} else if w.take(entry.File) {
			return true
		}
	}
	return false
}

// Err returns what ended the walk early.
func (w *Walker) Err() error { return w.err }

// take enters a folder, or makes a file the current one and returns true.
func (w *Walker) take(entry File) bool {
	if entry.Mode != Folder {
		w.File = entry
		return true
	}
	if w.enter != nil && !w.enter(string(w.Path)) {
		return false
	}
	if len(w.stack) >= MaxDepth || len(w.Path) > MaxFolderPath {
		w.err = fmt.Errorf("the folder %.60q... is past the limit of %d levels or %d bytes; exclude it", w.Path, MaxDepth, MaxFolderPath)
		return false
	}
	tree, err := w.snapshot.Entries(entry.Blob)
	if err != nil {
		w.err = fmt.Errorf("folder %q: %w", w.Path, err)
		return false
	}
	if len(w.Path) > 0 {
		w.Path = append(w.Path, '/')
	}
	w.stack = append(w.stack, frame{tree, len(w.Path)})
	return false
}
