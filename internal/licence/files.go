package licence

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// ChangedFiles returns the upstream paths of the licence files that have changed since the pin: among some compared paths, and above the maps.
func ChangedFiles(in *drift.Input, pinned drift.Snapshot, paths []drift.Path) ([]string, error) {
	changed, err := changedAboveOriginals(in, pinned)
	if err != nil {
		return nil, err
	}
	for i := range paths {
		p := &paths[i]
		if !p.Behind() || !isLicence(p.Source) {
			continue
		}
		matters, err := bindsCodeThatStays(in, p)
		if err != nil {
			return nil, err
		}
		if matters {
			changed = append(changed, p.Source)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// bindsCodeThatStays reports whether a licence file's change concerns code that stays. One that comes or goes with its folder does not.
func bindsCodeThatStays(in *drift.Input, p *drift.Path) (bool, error) {
	switch before := p.Recorded().Upstream; {
	case !p.Upstream.Exists():
		folder, err := in.Upstream.Entry(object.Parent(p.Source))
		return folder.Exists(), err
	case !before.Exists():
		for row := range in.Baseline.Rows(strings.TrimSuffix(p.Name, path.Base(p.Name))) {
			if row.Upstream.Exists() {
				return true, nil
			}
		}
		return false, nil
	default:
		return before.Blob != p.Upstream.Blob, nil
	}
}

// isLicence accepts LICENSE, COPYING.md, MIT-LICENSE and gpl-3.0.txt, but not a program or its data, such as license.go.
func isLicence(name string) bool {
	base := path.Base(name)
	upper := strings.ToUpper(base)
	parts := strings.FieldsFunc(upper, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	if len(parts) == 0 {
		return false
	}
	stems := []string{"LICENSE", "LICENCE", "LICENSES", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE", "PATENTS", "GPL", "LGPL", "AGPL", "EULA"}
	extension := path.Ext(upper)
	isDocument := slices.Contains([]string{"", ".TXT", ".MD", ".RST"}, extension)
	switch {
	case slices.Contains([]string{".GO", ".C", ".H", ".PY", ".JS", ".TS", ".RS", ".JAVA", ".PHP", ".RB", ".SH"}, extension):
		return false
	case slices.Contains(stems, parts[0]):
		return isDocument || strings.HasPrefix(base, parts[0])
	}
	return isDocument && (strings.Contains(base, "-LICENSE") || strings.Contains(base, "-LICENCE"))
}

// changedAboveOriginals returns the changed licence files in and above the mapped folders. They bind our copies even if we do not copy them.
func changedAboveOriginals(in *drift.Input, pinned drift.Snapshot) (changed []string, err error) {
	if pinned.Format == 0 || pinned.Root == in.Upstream.Root {
		return nil, nil
	}
	before, after := map[string]drift.File{}, map[string]drift.File{}
	for _, folder := range slices.Sorted(maps.Keys(foldersAboveOriginals(in.Scope))) {
		if err := listLicences(pinned, folder, before); err != nil {
			return nil, err
		}
		if err := listLicences(in.Upstream, folder, after); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[name].Blob != after[name].Blob {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

// foldersAboveOriginals returns the upstream path of each map, and every folder above one, up to the root.
func foldersAboveOriginals(scope *drift.Scope) map[string]bool {
	folders := map[string]bool{}
	for _, original := range scope.Originals() {
		addWithParents(folders, original)
	}
	return folders
}

func addWithParents(folders map[string]bool, folder string) {
	for ; !folders[folder]; folder = object.Parent(folder) {
		folders[folder] = true
	}
}

// listLicences adds the licence files of a folder, and all of a LICENSES folder in it.
// A symlink, by which a folder often shares the root's licence, stands for its target.
func listLicences(tree drift.Snapshot, folder string, files map[string]drift.File) error {
	walker := object.Walk(tree, folder, folder, func(name string) bool { return name == folder || path.Base(name) == "LICENSES" })
	for walker.Next() {
		name := string(walker.Path)
		inLicenses := name != folder && object.Parent(name) != folder
		if !inLicenses && !isLicence(name) {
			continue
		}
		files[name] = walker.File
		if walker.File.Mode == object.Symlink {
			if _, target, _ := object.Resolve(tree, name); target.IsRegular() {
				files[name] = target
			}
		}
	}
	return walker.Err()
}

// document is a licence file.
type document struct {
	path   string
	terms  string // See [Terms].
	title  string
	id     string    // Its SPDX expression, if that is certain.
	stated statement // The licence that it names.
}

// documentsIn reads the licence files of a folder. Notices list other people's code, and are left out.
func documentsIn(tree drift.Snapshot, folder string) ([]document, error) {
	files := map[string]drift.File{}
	if err := listLicences(tree, folder, files); err != nil {
		return nil, err
	}
	var all []document
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(strings.ToUpper(path.Base(name)), "NOTICE") {
			continue
		}
		d, err := readDocument(tree, name, files[name])
		if err != nil {
			return nil, fmt.Errorf("the licence file %s: %w", quote.Path(name), err)
		}
		all = append(all, d)
	}
	return all, nil
}

// readDocument reads a licence file. One that cannot be had equals only itself.
func readDocument(tree drift.Snapshot, name string, file drift.File) (document, error) {
	content, err := tree.Content(file)
	if object.IsUnreadable(err) {
		return document{path: name, terms: "the blob " + file.Blob.String()}, nil
	}
	if err != nil {
		return document{}, err
	}
	text, head := string(content), content[:min(len(content), headBytes)]
	d := document{path: name, terms: Terms(text), title: Title(text), id: Identify(text)}
	if tag := []byte("SPDX-License-"); bytes.Count(content, tag) == 1 {
		d.id = cmp.Or(d.id, spdxLine(head))
	}
	d.stated = statement{name: d.id}
	if d.id == "" {
		d.stated = statement{name: namedInProse(string(head), true), isProse: true}
	}
	return d, nil
}

func (d document) isPermissive() bool {
	const zlibGrant = "permission is granted to anyone to use this software for any purpose including commercial applications"
	if d.id != "" {
		return isPermissive(d.id)
	}
	return d.stated.name == "" && strings.Contains(d.terms, zlibGrant)
}

// isWhole reports whether the file is a licence in itself, and no mere pointer to one.
func (d document) isWhole() bool { return d.id != "" || strings.Contains(d.terms, "warrant") }

// without returns the documents whose terms none of some others has.
func without(all, others []document) []document {
	return slices.DeleteFunc(slices.Clone(all), func(d document) bool {
		return slices.ContainsFunc(others, func(other document) bool { return other.terms == d.terms })
	})
}

func describe(all []document) string {
	var names []string
	for _, d := range all {
		names = append(names, quote.Always(d.title)+" in "+quote.Path(d.path))
	}
	return cmp.Or(strings.Join(names, " and "), "no licence file")
}

// sameTerms reports whether two versions of a folder have the same terms. It reads no file where they have the same files.
func sameTerms(a, b drift.Snapshot, folder string) (bool, error) {
	inA, inB := map[string]drift.File{}, map[string]drift.File{}
	if err := listLicences(a, folder, inA); err != nil {
		return false, err
	}
	if err := listLicences(b, folder, inB); err != nil {
		return false, err
	}
	if maps.Equal(inA, inB) {
		return true, nil
	}
	ofA, err := documentsIn(a, folder)
	if err != nil {
		return false, err
	}
	ofB, err := documentsIn(b, folder)
	return len(without(ofA, ofB))+len(without(ofB, ofA)) == 0, err
}
