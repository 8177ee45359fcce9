package drift

import (
	"fmt"
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
)

// followedLink is a symlink of upstream's in whose place we hold what it leads to, as cp -rL gives it.
// It gets a map of its own, from its target to our copy, so that the copy is one like any other.
type followedLink struct {
	within *compiledMap // The map that has the link, and whose globs hold below it too.
	rest   string       // The link's path below that map's from.
	isFile bool
}

// FollowingLinks returns the input's scope with a map for each symlink that we hold as a file or a folder.
// Links can change with each upstream commit, so it replaces those that the scope has.
func (in *Input) FollowingLinks() (*Scope, error) {
	isLink := func(m *compiledMap) bool { return m.link != nil }
	scope := in.Scope
	if scope.links != nil {
		scope = scope.clone()
		scope.ownMaps, scope.allMaps = slices.DeleteFunc(scope.ownMaps, isLink), slices.DeleteFunc(scope.allMaps, isLink)
		scope.links = nil
		scope.indexMaps()
	}
	// A linked folder can have links too. That ends, since each round goes deeper into what we hold.
	maps := slices.Clone(scope.ownMaps)
	for i := 0; i < len(maps); i++ {
		links, err := in.linksIn(maps[i])
		if err != nil {
			return nil, fmt.Errorf("reading upstream %q: %w", scope.Name, err)
		}
		maps = append(maps, links...)
	}
	links := maps[len(scope.ownMaps):]
	if len(links) == 0 {
		return scope, nil
	}
	scope = scope.clone()
	scope.links = map[string]bool{}
	for _, m := range links {
		m.scope, scope.links[m.To] = scope, true
	}
	scope.ownMaps, scope.allMaps = append(scope.ownMaps, links...), slices.Concat(links, scope.allMaps)
	sortInnermostFirst(scope.allMaps)
	scope.indexMaps()
	return scope, nil
}

// linksIn returns a map for each of a map's links that we have followed.
func (in *Input) linksIn(m *compiledMap) (links []*compiledMap, err error) {
	if m.generator != nil {
		return nil, nil
	}
	files := object.Walk(in.Upstream, m.From, m.From, func(folder string) bool {
		rest, _ := object.Below(folder, m.From)
		return m.mayTakeBelow(rest)
	})
	for files.Next() {
		if files.File.Mode != object.Symlink {
			continue
		}
		source := string(files.Path)
		name, takes := m.placeOf(source)
		held, err := in.heldAs(name)
		if err != nil {
			return nil, err
		}
		// Where links are not supported, git writes one as a file that names its target.
		isFile := takes && held.IsRegular() && held.Blob != files.File.Blob
		if !isFile && held.Mode != object.Folder {
			continue
		}
		target, found, err := object.Resolve(in.Upstream, source)
		if err != nil {
			return nil, err
		}
		leadsToSameType := (found.IsRegular() && isFile) || (found.Mode == object.Folder && !isFile)
		if leadsToSameType && !in.becomesLink(m, name, target) {
			rest, _ := object.Below(source, m.From)
			place := &Map{From: target, To: name, OnlyExisting: m.OnlyExisting}
			links = append(links, &compiledMap{Map: place, scope: m.scope, place: m.place, link: &followedLink{m, rest, isFile}})
		}
	}
	return links, files.Err()
}

// becomesLink reports whether upstream has replaced a mirror's original with a symlink that will work here too,
// so that a sync should write the link. A copy that has always followed the link is different: its row names
// the same upstream file as the target's row.
func (in *Input) becomesLink(m *compiledMap, name, target string) bool {
	place, takes := m.placeOf(target)
	if !takes || m.renaming != nil || in.Baseline == nil {
		return false
	}
	record, ofTarget := in.Baseline.Record(name), in.Baseline.Record(place)
	willHoldTarget := ofTarget.Ours.Exists() || (ofTarget.IsVacant() && !m.OnlyExisting)
	return willHoldTarget && record.Kind == baseline.Mirror && record.Base.IsRegular() && record.Base != ofTarget.Base
}

// heldAs returns what we hold at a path or, if that is gone, the original that its row names.
func (in *Input) heldAs(name string) (File, error) {
	held, err := in.Downstream.Entry(name)
	if err != nil || held.Exists() || in.Baseline == nil {
		return held, err
	}
	row, _ := in.Baseline.Row(name)
	return row.Upstream, nil
}

// isFollowedLink reports whether a map's file at a downstream path is a link that has a map of its own.
func (m *compiledMap) isFollowedLink(name string, file File) bool {
	return file.Mode == object.Symlink && m.scope.links[name]
}

// predatesLink reports whether a row was written before its map followed a link: it is of the link itself, or calls the target's copy ours.
func (m *compiledMap) predatesLink(row *baseline.Row) bool {
	return m.link != nil && row != nil && !row.Upstream.IsRegular()
}
