package worktree

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

const attributesFile = ".gitattributes"

// newlyGoverned returns the copies below a .gitattributes file that the transaction changes. If git
// would then store one differently, a fresh clone would be red.
func (t *Transaction) newlyGoverned() (governed []write, err error) {
	var folders []string
	seen := map[string]bool{}
	for _, w := range t.writes {
		seen[w.Path] = true
		if path.Base(w.Path) == attributesFile {
			folders = append(folders, strings.TrimSuffix(w.Path, attributesFile))
		}
	}
	for _, rows := range t.Copies {
		for _, folder := range folders {
			for row := range rows.Rows(folder) {
				file, err := t.head.File(row.Path)
				if err != nil {
					return nil, err
				}
				if file.IsRegular() && !seen[row.Path] {
					seen[row.Path] = true
					governed = append(governed, write{Change: Change{Edit: object.Edit{Path: row.Path, File: file}}})
				}
			}
		}
	}
	return governed, nil
}

// stageAttributes gives the staging tree the .gitattributes files that will govern the new files.
func (t *Transaction) stageAttributes() error {
	if err := t.prepareStaging(); err != nil {
		return err
	}
	planned, seen := map[string]object.File{}, map[string]bool{}
	var paths []string
	for _, w := range slices.Concat(t.writes, t.governed) {
		if path.Base(w.Path) == attributesFile {
			planned[w.Path] = w.File
		}
		if w.File.Exists() {
			paths = append(paths, w.Path)
		}
	}
	for _, file := range t.Baselines {
		paths = append(paths, file.Path)
	}
	for _, governed := range paths {
		for folder := object.Parent(governed); !seen[folder]; folder = object.Parent(folder) {
			seen[folder] = true
			name := object.Join(folder, attributesFile)
			content, err := t.attributes(name, planned)
			if err == nil && content != nil {
				err = errors.Join(os.MkdirAll(t.stagedPath(folder), 0o700), os.WriteFile(t.stagedPath(name), content, 0o600))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// attributes reads a .gitattributes file as git will: as planned, or from disk, or, as in a sparse checkout, from the commit.
func (t *Transaction) attributes(name string, planned map[string]object.File) (content []byte, err error) {
	file, isPlanned := planned[name]
	if !isPlanned {
		if info, err := os.Lstat(t.diskPath(name)); err == nil && info.Mode().IsRegular() {
			return os.ReadFile(t.diskPath(name))
		}
		file, err = t.head.File(name)
	}
	if err != nil || !file.IsRegular() {
		return nil, err
	}
	return t.Source.Blob(file.Blob, object.MaxContent)
}
