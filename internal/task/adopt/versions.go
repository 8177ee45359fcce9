package adopt

import (
	"cmp"
	"slices"

	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/pairing"
	"github.com/driftgate/driftgate/internal/source"
	"github.com/driftgate/driftgate/internal/version"
)

// mostVersions is how many versions of upstream are compared at a time for the first maps.
const mostVersions = 12

// versionSearch pairs our files with one of some versions.
type versionSearch func([]object.Snapshot) (*pairing.Match, error)

// searchVersions pairs our files with versions from upstream's main line. If that leaves some of our code without
// a live original, the tags on other branches compete: a project may commit its generated code only for a release.
func (d *draft) searchVersions(p *placing, search versionSearch) error {
	src, err := d.w.Source(d.scope())
	if err != nil {
		return err
	}
	line, err := d.mainLine(src)
	if err != nil {
		return err
	}
	if p.Match, p.version, err = searchLine(src, line, search, isBesideMove); err != nil || (p.HasCopy() && p.Orphans() == 0) {
		return err
	}
	tagged, err := d.taggedVersions(src, line)
	if err != nil || len(tagged) == 0 {
		return err
	}
	// Only the best tag is judged: those around it may lose to the main line, and one that wins may have to serve as the pin.
	match, tag, err := searchLine(src, tagged, search, func(best *pairing.Match, _ []object.Snapshot) bool { return best.HasCopy() })
	if err == nil && match.HasCopy() && (!p.HasCopy() || match.Orphans() < p.Orphans()) {
		p.Match, p.version, d.tagged = match, tag, tag
	}
	return err
}

// isBesideMove reports whether upstream moved the originals between some versions. The copy may be from either side of that move.
func isBesideMove(match *pairing.Match, around []object.Snapshot) bool {
	return match.HasCopy() && slices.ContainsFunc(around, match.LacksOriginals)
}

// searchLine compares a few versions, evenly spread. For as long as goesOn says so, it narrows in on the stretch around the best.
func searchLine(src source.Source, line []object.ID, search versionSearch, goesOn func(best *pairing.Match, around []object.Snapshot) bool) (*pairing.Match, object.ID, error) {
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
		if len(ids) == len(line) || !goesOn(match, versions[newer:older+1]) {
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

// taggedVersions lists the tagged commits that a line lacks. Those of one series stand together, the lowest first.
func (d *draft) taggedVersions(src source.Source, line []object.ID) (versions []object.ID, err error) {
	const mostTags = 256 // From a URL, they are fetched.
	if hasCommits := src.NeedCommits() == nil; d.At != "" || !hasCommits {
		return nil, nil
	}
	tags, err := src.Tags()
	if err != nil {
		return nil, err
	}
	slices.Sort(tags)
	tags = pairing.Spread(tags, mostTags)
	slices.SortStableFunc(tags, func(a, b string) int {
		first, _ := version.Of(a)
		second, _ := version.Of(b)
		return cmp.Or(cmp.Compare(version.PatternOf(a), version.PatternOf(b)), first.Compare(second))
	})
	commits := src.DateTags(tags)
	for _, tag := range tags {
		if id := commits[tag].ID; !id.IsZero() && !slices.Contains(line, id) && !slices.Contains(versions, id) {
			versions = append(versions, id)
		}
	}
	return versions, nil
}
