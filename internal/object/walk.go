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
	started  bool // Until then, File is the entry that the walk starts at.
	seen     int
	err      error
}

type frame struct {
	rest   Tree
	prefix int // Length of the folder's path, with its slash.
}

// Walk starts at the file or folder from, and names what it finds as if that
// stood at the path as. It reads only the folders that enter accepts.
func Walk(s Snapshot, from, as string, enter func(folder string) bool) *Walker {
	w := &Walker{Path: []byte(as), snapshot: s, enter: enter}
	w.File, w.err = s.Entry(from)
	return w
}

// Next moves to the next file. After it returns false, Err tells whether the list was whole.
func (w *Walker) Next() bool { return w.advance(true) }

// Drain reads all the folders that are left, and passes over the files.
func (w *Walker) Drain() error {
	w.advance(false)
	return w.err
}

// Err returns what ended the walk early.
func (w *Walker) Err() error { return w.err }

func (w *Walker) advance(stopAtFile bool) bool {
	if !w.started {
		w.started = true
		if w.File.Mode == Folder {
			w.descend(w.File.Blob)
		} else if w.File.Exists() {
			return true
		}
	}
	for len(w.stack) > 0 && w.err == nil {
		top := &w.stack[len(w.stack)-1]
		name, mode, id := top.rest.cut()
		if mode == 0 {
			w.stack = w.stack[:len(w.stack)-1]
			continue
		}
		w.seen++
		switch {
		case w.seen > MaxPaths:
			w.err = ErrTooManyPaths
		case mode == Folder:
			w.Path = append(w.Path[:top.prefix], name...)
			w.descend(FromBytes(id))
		case stopAtFile:
			w.Path, w.File.Mode = append(w.Path[:top.prefix], name...), mode
			w.File.Blob.set(id)
			return true
		}
	}
	return false
}

// descend enters the folder at Path, if it is wanted.
func (w *Walker) descend(id ID) {
	if w.enter != nil && !w.enter(string(w.Path)) {
		return
	}
	var tree Tree
	tree, w.err = readFolder(w.snapshot, id, w.Path, len(w.stack))
	if w.err != nil {
		return
	}
	if len(w.Path) > 0 {
		w.Path = append(w.Path, '/')
	}
	w.stack = append(w.stack, frame{tree, len(w.Path)})
}

// readFolder reads a tree that has depth folders above it, if that is within the limits.
func readFolder[Path string | []byte](s Snapshot, id ID, path Path, depth int) (Tree, error) {
	if depth >= MaxDepth || len(path) > MaxFolderPath {
		return Tree{}, fmt.Errorf("the directory %.60q... is past the limit of %d levels or %d bytes; exclude it", path, MaxDepth, MaxFolderPath)
	}
	tree, err := ReadTree(s, id)
	if err != nil {
		return Tree{}, fmt.Errorf("directory %q: %w", path, err)
	}
	return tree, nil
}
