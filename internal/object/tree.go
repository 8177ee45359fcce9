package object

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Entry is a name in a tree. A folder's Blob is the id of its tree.
type Entry struct {
	Name string
	File
}

// Tree is the checked content of a tree object. It stays in git's encoding,
// which is smaller than a list of entries and about as fast to walk.
type Tree struct {
	encoded string
	format  Format
	// signposts holds how many bytes are left at every few entries of a long tree, so that find need not read it all.
	signposts *[]int
}

const (
	longTree           = 4096 // In bytes.
	entriesPerSignpost = 16
)

// ParseTree checks a tree object. Walks rely on git's order and on plain,
// unique names, so a tree that breaks those rules is refused.
func ParseTree(encoded string, format Format) (Tree, error) {
	tree := newTree(encoded, format)
	var previous, entry Entry
	// A file sorts before the folder of the same name, but not always directly before it.
	var possibleTwins []string
	for rest := tree; rest.encoded != ""; previous = entry {
		entry.Name, entry.Mode, _ = rest.cut()
		if entry.Mode == 0 {
			return Tree{}, errors.New("an entry is malformed")
		}
		if entry.Name == "" || entry.Name == "." || entry.Name == ".." || strings.IndexByte(entry.Name, '/') >= 0 {
			return Tree{}, fmt.Errorf("it holds the illegal name %q", entry.Name)
		}
		if previous.Name != "" && compareEntries(&previous, &entry) >= 0 {
			return Tree{}, fmt.Errorf("%q is out of order or listed twice", entry.Name)
		}
		if previous.Name != "" && previous.Mode != Folder && strings.HasPrefix(entry.Name, previous.Name) {
			possibleTwins = append(possibleTwins, previous.Name)
		}
		if entry.Mode == Folder {
			if _, twin := slices.BinarySearch(possibleTwins, entry.Name); twin {
				return Tree{}, fmt.Errorf("%q is both a file and a directory", entry.Name)
			}
		}
	}
	return tree, nil
}

func newTree(encoded string, format Format) Tree {
	tree := Tree{encoded: encoded, format: format}
	if len(encoded) < longTree {
		return tree
	}
	tree.signposts = new([]int)
	for rest, count := tree, 1; ; count++ {
		left := len(rest.encoded)
		if _, mode, _ := rest.cut(); mode == 0 {
			return tree
		}
		if count%entriesPerSignpost == 0 {
			*tree.signposts = append(*tree.signposts, left)
		}
	}
}

// find returns the entry of a name, or the zero File.
func (t *Tree) find(name string) File {
	// As a folder, a name sorts later than as a file, and other names can lie between the two.
	rest, last := t.before(name), Entry{name, File{Mode: Folder}}
	for {
		var entry Entry
		var id string
		entry.Name, entry.Mode, id = rest.cut()
		switch {
		case entry.Name == name:
			return File{FromBytes(id), entry.Mode}
		case entry.Mode == 0, compareEntries(&entry, &last) > 0:
			return File{}
		}
	}
}

// before returns the tree from the last signpost that stands before a file of some name.
func (t *Tree) before(name string) Tree {
	if t.signposts == nil {
		return *t
	}
	from := func(left int) Tree { return Tree{encoded: t.encoded[len(t.encoded)-left:], format: t.format} }
	passed, _ := slices.BinarySearchFunc(*t.signposts, name, func(left int, name string) int {
		var first Entry
		rest := from(left)
		first.Name, first.Mode, _ = rest.cut()
		return compareEntries(&first, &Entry{Name: name})
	})
	if passed == 0 {
		return *t
	}
	return from((*t.signposts)[passed-1])
}

// NextEntry takes the first entry off a copy of a tree, and reports whether there was one.
func NextEntry(t *Tree, entry *Entry) bool {
	var id string
	entry.Name, entry.Mode, id = t.cut()
	entry.Blob.set(id)
	return entry.Mode != 0
}

// cut is NextEntry without the cost of copying the id. The mode is zero if there is no valid entry.
func (t *Tree) cut() (name string, mode Mode, id string) {
	text := t.encoded
	space := 0
	for ; space < len(text) && space < 8 && text[space]-'0' < 8; space++ {
		mode = mode<<3 | Mode(text[space]-'0')
	}
	if space == len(text) || text[space] != ' ' {
		return "", 0, ""
	}
	text = text[space+1:]
	nul := strings.IndexByte(text, 0)
	end := nul + 1 + int(t.format)
	if nul < 0 || end > len(text) {
		return "", 0, ""
	}
	t.encoded = text[end:]
	return text[:nul], canonical(mode), text[nul+1 : end]
}

// canonical reads a mode as git does: old trees hold modes such as 100664.
func canonical(mode Mode) Mode {
	switch kind := mode & 0o170000; kind {
	case Folder, Symlink, Submodule:
		return kind
	case 0o100000:
		if mode&0o100 != 0 {
			return Executable
		}
		return Regular
	default:
		return 0
	}
}

// compareEntries is git's order, in which a folder's name ends with a slash.
// It makes a depth-first walk meet whole paths in byte order.
func compareEntries(a, b *Entry) int {
	shared := min(len(a.Name), len(b.Name))
	if order := strings.Compare(a.Name[:shared], b.Name[:shared]); order != 0 {
		return order
	}
	return int(a.byteAt(shared)) - int(b.byteAt(shared))
}

func (e *Entry) byteAt(i int) byte {
	switch {
	case i < len(e.Name):
		return e.Name[i]
	case e.Mode == Folder:
		return '/'
	}
	return 0
}

func (e *Entry) appendTo(encoded []byte) []byte {
	encoded = append(append(encoded, e.Mode.String()...), ' ')
	encoded = append(append(encoded, e.Name...), 0)
	return append(encoded, Raw(&e.Blob)...)
}
