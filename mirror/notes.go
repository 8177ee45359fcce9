package mirror

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// upstreamNotes tells of what changed upstream and is easy to overlook.
func (s syncer) upstreamNotes(steps []Step) ([]string, error) {
	var licences, omitted []string
	carried, relicensed := map[string]bool{}, map[string][]string{}
	for i := range steps {
		step := &steps[i]
		if carried[step.Path] = true; step.spdx != "" {
			relicensed[step.spdx] = append(relicensed[step.spdx], step.Path)
		}
	}
	for i := range s.result.Paths {
		p := &s.result.Paths[i]
		if row := undeferred(p.Recorded()); p.Behind() && leftOut(&row) {
			omitted = append(omitted, p.Name)
		}
		if !p.Behind() || !isLicence(p.Source) {
			continue
		}
		if changed, err := s.relicenses(p); err != nil {
			return nil, err
		} else if changed {
			licences = append(licences, p.Source)
		}
	}
	above, err := s.changedLicences()
	if err != nil {
		return nil, err
	}
	licences = append(licences, above...)
	slices.Sort(licences)
	unlisted, err := s.newBesideOurs(carried)

	var notes []string
	for _, change := range slices.Sorted(maps.Keys(relicensed)) {
		notes = append(notes, "Upstream changed the SPDX licence line "+change+": "+quote.List(relicensed[change])+".")
	}
	for _, list := range []struct {
		text  string
		paths []string
	}{
		{"Upstream changed a licence file", slices.Compact(licences)},
		{"Upstream changed files that we have omitted", omitted},
		{"Upstream has new files beside ours, which only_existing leaves out", unlisted},
	} {
		if len(list.paths) > 0 {
			notes = append(notes, list.text+": "+quote.List(list.paths)+".")
		}
	}
	return notes, err
}

// relicenses reports whether a licence file's change concerns code that stays. One that comes or goes with its folder does not.
func (s syncer) relicenses(p *drift.Path) (bool, error) {
	switch before := p.Recorded().Upstream; {
	case !p.Upstream.Exists():
		folder, err := s.Upstream.Entry(object.Parent(p.Source))
		return folder.Exists(), err
	case !before.Exists():
		for row := range s.Baseline.Rows(strings.TrimSuffix(p.Name, path.Base(p.Name))) {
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

// changedLicences looks in the folders above the maps: a licence binds our copies also where we do not copy it.
func (s syncer) changedLicences() (changed []string, err error) {
	if s.Pinned.Format == 0 || s.Pinned.Root == s.Upstream.Root {
		return nil, nil
	}
	seen := map[string]bool{}
	for _, m := range s.Scope.Maps {
		for folder := m.From; !seen[folder]; folder = object.Parent(folder) {
			seen[folder] = true
			files := map[string][2]drift.File{}
			for side, tree := range []drift.Snapshot{s.Pinned, s.Upstream} {
				walker := object.Walk(tree, folder, folder, func(name string) bool { return name == folder || path.Base(name) == "LICENSES" })
				for walker.Next() {
					if name := string(walker.Path); isLicence(name) || object.Parent(name) != folder && name != folder {
						pair := files[name]
						pair[side] = walker.File
						files[name] = pair
					}
				}
				if err := walker.Err(); err != nil {
					return nil, err
				}
			}
			for name, pair := range files {
				if pair[0].Blob != pair[1].Blob {
					changed = append(changed, name)
				}
			}
		}
	}
	return changed, nil
}

func (s syncer) newBesideOurs(carried map[string]bool) (names []string, err error) {
	if s.Pinned.Format == 0 || s.Pinned.Root == s.Upstream.Root {
		return nil, nil
	}
	for _, p := range s.result.Unlisted {
		folder, err := s.Downstream.Entry(object.Parent(p.Name))
		if err != nil {
			return nil, err
		}
		if !folder.Exists() || carried[p.Name] {
			continue
		}
		if before, err := s.Pinned.File(p.Source); err != nil {
			return nil, err
		} else if !before.Exists() {
			names = append(names, p.Name)
		}
	}
	return names, nil
}
