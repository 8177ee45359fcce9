package licence

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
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

func isLicence(name string) bool {
	name = strings.ToUpper(name)
	if slices.Contains([]string{".GO", ".C", ".H", ".PY", ".JS", ".TS", ".RS", ".JAVA", ".PHP", ".RB", ".SH"}, path.Ext(name)) {
		return false
	}
	stem, _, _ := strings.Cut(strings.NewReplacer("-", ".", "_", ".").Replace(path.Base(name)), ".")
	return slices.Contains([]string{"LICENSE", "LICENCE", "LICENSES", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE", "PATENTS"}, stem)
}

// changedAboveOriginals is there because a licence binds our copies also where we do not copy it.
func changedAboveOriginals(in *drift.Input, pinned drift.Snapshot) (changed []string, err error) {
	if pinned.Format == 0 || pinned.Root == in.Upstream.Root {
		return nil, nil
	}
	before, after := map[string]object.ID{}, map[string]object.ID{}
	for _, folder := range slices.Sorted(maps.Keys(foldersAboveOriginals(in.Scope))) {
		if err := cmp.Or(listLicences(pinned, folder, before), listLicences(in.Upstream, folder, after)); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if before[name] != after[name] {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

// foldersAboveOriginals returns the upstream path of each map, and every folder above one, up to the root.
func foldersAboveOriginals(scope *drift.Scope) map[string]bool {
	folders := map[string]bool{}
	for _, original := range scope.Originals() {
		for folder := original; !folders[folder]; folder = object.Parent(folder) {
			folders[folder] = true
		}
	}
	return folders
}

// listLicences adds the licence files of a folder, and all of a LICENSES folder in it.
func listLicences(tree drift.Snapshot, folder string, blobs map[string]object.ID) error {
	walker := object.Walk(tree, folder, folder, func(name string) bool { return name == folder || path.Base(name) == "LICENSES" })
	for walker.Next() {
		name := string(walker.Path)
		inLicenses := name != folder && object.Parent(name) != folder
		if inLicenses || isLicence(name) {
			blobs[name] = walker.File.Blob
		}
	}
	return walker.Err()
}
