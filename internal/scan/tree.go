package scan

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/encoding"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// file is a regular file, with what is kept of it if it is code.
type file struct {
	object.File
	path string
	role pairing.Role

	notice      notice
	identifiers []string // Those of the catalogue.
}

// tree is a snapshot's files, indexed.
type tree struct {
	snapshot   object.Snapshot
	files      []*file // In the order of their paths.
	submodules []string
	folders    map[string]*folder
}

// folder is what lies directly in one folder.
type folder struct {
	allCode         int // How many files of code lie in it, at any depth.
	folders         []string
	files, licences []*file
	codeByStem      map[string][]*file // Nil until it is needed.
}

// codeCalled returns the folder's code that has a stem.
func (f *folder) codeCalled(stem string) []*file {
	if f.codeByStem == nil {
		f.codeByStem = map[string][]*file{}
		for _, file := range codeAmong(f.files) {
			f.codeByStem[stemOf(file.path)] = append(f.codeByStem[stemOf(file.path)], file)
		}
	}
	return f.codeByStem[stem]
}

func newTree(snapshot object.Snapshot) (*tree, error) {
	if snapshot.Store != nil && !object.NeverFetches(snapshot) {
		snapshot.Store = offline{snapshot.Store}
	}
	t := &tree{snapshot: snapshot, folders: map[string]*folder{"": {}}}
	walker := object.Walk(snapshot, "", "", nil)
	for walker.Next() {
		switch name := string(walker.Path); {
		case walker.File.Mode == object.Submodule:
			t.submodules = append(t.submodules, name)
		case walker.File.IsRegular():
			found, parent := &file{File: walker.File, path: name, role: pairing.RoleOf(name)}, t.folder(object.Parent(name))
			t.files = append(t.files, found)
			parent.files = append(parent.files, found)
			if found.role == pairing.Licence {
				parent.licences = append(parent.licences, found)
			}
			for above := name; found.role == pairing.Code && above != ""; {
				above = object.Parent(above)
				t.folders[above].allCode++
			}
		}
	}
	return t, walker.Err()
}

// offline keeps a partial clone from fetching what it lacks.
type offline struct{ object.Store }

func (o offline) Blob(id object.ID, limit int64) ([]byte, error) {
	if !o.Has(id) {
		return nil, fmt.Errorf("its content %w from this clone", object.ErrMissing)
	}
	return o.Store.Blob(id, limit)
}

// folder adds a folder to the index if it is new.
func (t *tree) folder(name string) *folder {
	if t.folders[name] == nil {
		parent := t.folder(object.Parent(name))
		t.folders[name] = &folder{}
		parent.folders = append(parent.folders, name)
	}
	return t.folders[name]
}

// folderNames returns an outer folder before those in it.
func (t *tree) folderNames() []string { return slices.Sorted(maps.Keys(t.folders)) }

func (t *tree) isFolder(name string) bool { return t.folders[name] != nil }

func firstFrom(files []*file, name string) int {
	return sort.Search(len(files), func(i int) bool { return files[i].path >= name })
}

// filesBelow returns those of some files, which are in order, that lie in a folder other than the root.
func filesBelow(files []*file, folder string) []*file {
	return files[firstFrom(files, folder+"/"):firstFrom(files, folder+"0")] // "0" follows "/".
}

// file returns nil if there is none at the path.
func (t *tree) file(name string) *file {
	if i := firstFrom(t.files, name); i < len(t.files) && t.files[i].path == name {
		return t.files[i]
	}
	return nil
}

// within returns the files at and below a path. The caller must not change the list.
func (t *tree) within(name string) []*file {
	if name == "" {
		return t.files
	}
	if found := t.file(name); found != nil {
		return []*file{found}
	}
	return filesBelow(t.files, name)
}

func codeAmong(files []*file) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.role != pairing.Code })
}

func pathsOf(files []*file) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	return paths
}

// text reads a note, with "\n" for each line's end. Its error names the file.
func (t *tree) text(note *file) (string, error) {
	const largest = 4 << 20
	content, err := t.snapshot.Store.Blob(note.Blob, largest)
	if err == nil {
		content, _, err = encoding.Decode(content)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", quote.Path(note.path), err)
	}
	// Three passes that find nothing are many times faster than one of a Replacer.
	text := strings.ReplaceAll(string(content), "\r\n", "\n")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r", "\n"), "\u00a0", " "), nil
}

// textOrEmpty reads a file that gives only hints, so that a failure does not matter.
func (t *tree) textOrEmpty(f *file) string {
	text, _ := t.text(f)
	return text
}

// textOrReport reads a note or a record, and reports a failure in [Result.Unread].
func (f *finder) textOrReport(note *file) string {
	text, err := f.text(note)
	if err != nil {
		f.unread = append(f.unread, err)
	}
	return text
}

// readCode reads each file of code once, but none that is managed.
func (f *finder) readCode() error {
	code := slices.DeleteFunc(codeAmong(f.files), func(file *file) bool { return f.isInManaged(file.path) })
	index, isLacking := newIdentifierIndex(f.Libraries), make([]bool, len(code))
	err := parallel.Each(len(code), func(i int) error {
		content, err := f.snapshot.Content(code[i].File)
		switch {
		case object.IsUnreadable(err):
			isLacking[i] = true
		case err != nil:
			return err
		default:
			code[i].notice, code[i].identifiers = noticeIn(content, f.us.names), index.in(content)
		}
		return nil
	})
	var lacking []string
	for i, file := range code {
		if isLacking[i] {
			lacking = append(lacking, file.path)
		}
	}
	if len(lacking) > 0 {
		f.unread = append(f.unread, fmt.Errorf("%s cannot be read: too large, or not in this clone", quote.List(lacking)))
	}
	return err
}

// CommonFolder returns the innermost folder that holds some paths.
func CommonFolder(paths []string) string {
	common := object.Parent(paths[0])
	for _, name := range paths {
		for !object.Within(name, common) {
			common = object.Parent(common)
		}
	}
	return common
}

func lowerBase(name string) string { return strings.ToLower(path.Base(name)) }
