package object

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Edit puts a file at a path, or removes the file there if File is zero.
type Edit struct {
	Path    string
	File    File
	Content []byte // The bytes of File.Blob; nil where the snapshot's store has them, or nobody will ask.
}

// Put returns the edit that writes content at path.
func (s Snapshot) Put(path string, mode Mode, content []byte) Edit {
	if content == nil {
		content = []byte{}
	}
	return Edit{Path: path, File: File{s.Format.Sum("blob", content), mode}, Content: content}
}

// With returns the snapshot with the edits made. The new trees and blobs exist only in memory.
func (s Snapshot) With(edits ...Edit) (Snapshot, error) {
	if len(edits) == 0 {
		return s, nil
	}
	s.Format = cmp.Or(s.Format, SHA1) // As Put assumes.
	scratch := &overlay{base: s.Store, trees: map[ID]Tree{}, blobs: map[ID][]byte{}}
	ordered := make([]placement, len(edits))
	for i, edit := range edits {
		ordered[i] = placement{edit.Path, &edits[i].File}
		if err := s.admit(edit); err != nil {
			return Snapshot{}, err
		}
		if edit.Content != nil {
			scratch.blobs[edit.File.Blob] = edit.Content
		}
	}
	slices.SortStableFunc(ordered, func(a, b placement) int { return compareByNames(a.path, b.path) })
	root, err := s.rewrite(scratch, s.Root, ordered)
	scratch.absorbSmaller()
	return Snapshot{scratch, s.Format, root}, err
}

// placement is an edit on its way down the tree. Its path loses a name at each level.
type placement struct {
	path string
	file *File
}

// compareByNames orders paths name by name, so that all which start with one name stand together.
func compareByNames(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

// admit refuses an edit that would make a malformed tree, of which a walk would see only a part.
func (s Snapshot) admit(edit Edit) error {
	switch file := edit.File; {
	case !KnownFormat(s.Format):
		return errors.New("the snapshot needs the Format drift.SHA1 or drift.SHA256")
	case !file.Exists():
		return nil
	case strings.Contains("/"+edit.Path+"/", "//"), strings.Contains(edit.Path, "\x00"):
		return fmt.Errorf("a tree cannot hold the path %q; write it from the root, with single slashes", edit.Path)
	case file.Blob.format != s.Format:
		return fmt.Errorf("%q has a %s id, and the snapshot uses %s", edit.Path, file.Blob.format, s.Format)
	case file.Mode == 0 || canonical(file.Mode) != file.Mode:
		return fmt.Errorf("%q has the mode %s, which git does not store; use one such as drift.Regular", edit.Path, file.Mode)
	}
	return nil
}

// rewrite returns the id of a tree after edits, which are in the order of compareByNames.
func (s Snapshot) rewrite(scratch *overlay, id ID, edits []placement) (ID, error) {
	tree, err := ReadTree(s, id)
	if err != nil {
		return ID{}, err
	}
	const usual = 16
	names, changed := make([]string, 0, usual), make([]Entry, 0, usual)
	for len(edits) > 0 {
		name, _, _ := strings.Cut(edits[0].path, "/")
		own := 0
		for ; own < len(edits); own++ {
			first, rest, _ := strings.Cut(edits[own].path, "/")
			if first != name {
				break
			}
			edits[own].path = rest
		}
		file, err := s.rewriteEntry(scratch, tree.find(name), edits[:own])
		if err != nil {
			return ID{}, err
		}
		if file.Exists() {
			changed = append(changed, Entry{name, file})
		}
		names, edits = append(names, name), edits[own:]
	}
	slices.SortFunc(changed, func(a, b Entry) int { return compareEntries(&a, &b) })

	encoded := make([]byte, 0, len(tree.encoded)+64*len(changed))
	var entry Entry
	for rest := tree; NextEntry(&rest, &entry); {
		for ; len(changed) > 0 && compareEntries(&changed[0], &entry) < 0; changed = changed[1:] {
			encoded = changed[0].appendTo(encoded)
		}
		if _, isEdited := slices.BinarySearch(names, entry.Name); !isEdited {
			encoded = entry.appendTo(encoded)
		}
	}
	for i := range changed {
		encoded = changed[i].appendTo(encoded)
	}
	if len(encoded) == 0 {
		return ID{}, nil
	}
	id = s.Format.Sum("tree", encoded)
	scratch.trees[id] = newTree(string(encoded), s.Format)
	return id, nil
}

// rewriteEntry applies the edits at and below one name. A file and a folder replace each other.
func (s Snapshot) rewriteEntry(scratch *overlay, entry File, edits []placement) (File, error) {
	var file File
	var folder ID
	if entry.Mode == Folder {
		folder = entry.Blob
	} else {
		file = entry
	}
	below := edits
	for ; len(below) > 0 && below[0].path == ""; below = below[1:] {
		file = *below[0].file
		if file.Exists() {
			return file, nil
		}
	}
	if len(below) > 0 {
		var err error
		if folder, err = s.rewrite(scratch, folder, below); err != nil {
			return File{}, err
		}
	}
	if !folder.IsZero() {
		return File{folder, Folder}, nil
	}
	return file, nil
}

// overlay holds scratch objects in front of another store, which may be nil.
type overlay struct {
	base  Store
	trees map[ID]Tree
	blobs map[ID][]byte
}

// absorbSmaller merges in the overlays behind this one until the next is over twice its size.
// So the chain grows only with the logarithm of the edits.
func (o *overlay) absorbSmaller() {
	for {
		base, isOverlay := o.base.(*overlay)
		if !isOverlay || base.size() > 2*o.size() {
			return
		}
		maps.Copy(o.trees, base.trees)
		maps.Copy(o.blobs, base.blobs)
		o.base = base.base
	}
}

func (o *overlay) size() int { return len(o.trees) + len(o.blobs) }

func (o *overlay) Tree(id ID) (Tree, error) {
	if tree, ok := o.trees[id]; ok {
		return tree, nil
	}
	if o.base == nil {
		return Tree{}, fmt.Errorf("tree %s %w", id, ErrMissing)
	}
	return o.base.Tree(id)
}

func (o *overlay) Blob(id ID, limit int64) ([]byte, error) {
	if content, ok := o.blobs[id]; ok {
		return content, nil
	}
	if o.base == nil {
		return nil, fmt.Errorf("blob %s %w", id, ErrMissing)
	}
	return o.base.Blob(id, limit)
}

func (o *overlay) Open(id ID) (io.ReadCloser, int64, error) {
	if _, ok := o.blobs[id]; !ok && o.base != nil {
		return o.base.Open(id)
	}
	content, err := o.Blob(id, MaxContent)
	return io.NopCloser(bytes.NewReader(content)), int64(len(content)), err
}

func (o *overlay) Has(id ID) bool {
	if o.blobs[id] != nil {
		return true
	}
	return o.base != nil && o.base.Has(id)
}

func (o *overlay) IsPartial() bool { return !NeverFetches(Snapshot{Store: o.base}) }

func (o *overlay) Fetch(ids []ID) error {
	if o.base == nil {
		return nil
	}
	return o.base.Fetch(slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return o.blobs[id] != nil }))
}
