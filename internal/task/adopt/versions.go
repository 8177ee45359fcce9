package adopt

import (
	"slices"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/source"
)

// mostVersions is how many versions of upstream are compared at a time for the first maps.
const mostVersions = 12

// versionSearch pairs our files with one of some versions.
type versionSearch func([]object.Snapshot) (*pairing.Match, error)

// searchVersions pairs our files with versions from upstream's main line and, if those show no copy, with its tags.
func (d *draft) searchVersions(p *placing, search versionSearch) error {
	src, err := d.w.Source(d.scope())
	if err != nil {
		return err
	}
	line, err := d.mainLine(src)
	if err != nil {
		return err
	}
	if p.Match, p.version, err = searchLine(src, line, search); err != nil || p.HasCopy() {
		return err
	}
	tagged, err := d.taggedVersions(src)
	if err != nil || len(tagged) == 0 {
		return err
	}
	match, version, err := searchLine(src, tagged, search)
	if err == nil && match.HasCopy() {
		p.Match, p.version = match, version
	}
	return err
}

// searchLine compares a few versions, evenly spread. Where upstream moved the originals between the best and its
// neighbour, the copy may be from either side of that move, so it narrows in on the stretch around the best.
func searchLine(src source.Source, line []object.ID, search versionSearch) (*pairing.Match, object.ID, error) {
	for {
		ids := pairing.Spread(line, mostVersions)
		versions := make([]object.Snapshot, len(ids))
		for i, id := range ids {
			commit, err := src.Commit(id)
			if err != nil {
				return nil, id, err
			}
			versions[i] = commit.Snapshot
		}
		match, err := search(versions)
		if err != nil {
			return nil, object.ID{}, err
		}
		best := slices.IndexFunc(versions, match.IsWith)
		newer, older := max(best-1, 0), min(best+1, len(ids)-1)
		isBesideMove := match.HasCopy() && slices.ContainsFunc(versions[newer:older+1], match.LacksOriginals)
		if !isBesideMove || len(ids) == len(line) {
			return match, ids[best], nil
		}
		line = line[slices.Index(line, ids[newer]) : slices.Index(line, ids[older])+1]
	}
}

// mainLine lists the first parents of the tracked ref, newest first, or else the one version that there is to compare.
func (d *draft) mainLine(src source.Source) (line []object.ID, err error) {
	var tip history.Commit
	switch {
	case d.At != "":
		tip, err = src.Resolve(d.At)
		return []object.ID{tip.ID}, err
	case d.addition.Tags != "" && d.addition.Archive == "":
		tip, err = src.Resolve("HEAD") // The tags may have no pattern yet.
	default:
		tip, _, err = source.Tracked(src, d.scope())
	}
	if err != nil || src.NeedCommits() != nil {
		return []object.ID{tip.ID}, err
	}
	commits, err := src.Log(history.Query{From: []object.ID{tip.ID}, Walk: history.FirstParents})
	for _, commit := range commits {
		line = append(line, commit.ID)
	}
	return line, err
}

// taggedVersions is for a copy of what upstream keeps on a branch for releases.
func (d *draft) taggedVersions(src source.Source) (versions []object.ID, err error) {
	if hasCommits := src.NeedCommits() == nil; d.At != "" || !hasCommits {
		return nil, nil
	}
	tags, err := src.Tags()
	if err != nil {
		return nil, err
	}
	slices.Sort(tags)
	for _, tag := range pairing.Spread(tags, mostVersions) {
		if version, err := src.Resolve("refs/tags/" + tag); err == nil { // A tag need not name a commit.
			versions = append(versions, version.ID)
		}
	}
	return versions, nil
}
