package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/version"
)

// This file is the past of an upstream that has archives: its releases stand in for commits.
// The commits of its repository would not do, since an archive often has other files.

// NeedCommits returns an [ErrNoHistory].
func (a *Archives) NeedCommits() error {
	return fmt.Errorf("an archive %w; driftgate diff --incoming shows what a new version changes", ErrNoHistory)
}

// Log lists a release and the earlier ones that can still be had, each as the parent of the next.
// It lists them all, whether or not they change the query's paths.
func (a *Archives) Log(query history.Query) ([]*history.Commit, error) {
	if query.StandIns&(history.TaggedReleases|history.PinnedReleases) == 0 || len(query.From) == 0 {
		return nil, nil
	}
	tip, err := a.Commit(query.From[0])
	if err != nil {
		return nil, err
	}
	line := []baseline.Archive{a.Release(tip.ID)}
	line[0].SHA256 = tip.ID // Nothing more is known of a release that was only listed.
	if query.StandIns&history.TaggedReleases != 0 {
		line = append(line, a.fetchTaggedBefore(line[0])...)
	}
	if query.StandIns&history.PinnedReleases != 0 {
		line = a.appendPinnedBefore(line)
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	commits := make([]*history.Commit, len(line))
	parent := history.Commit{Snapshot: object.Snapshot{Format: tip.Format}}
	for i, release := range slices.Backward(line) {
		a.listed[release.SHA256] = true
		commit, _ := a.cached(release.SHA256)
		commit.StandIn, commit.Release = true, release.Version
		if !parent.ID.IsZero() {
			commit.Parents = []object.ID{parent.ID}
		}
		if err := fillChanges(&commit, parent.Snapshot, query); err != nil {
			return nil, err
		}
		commits[i], parent = &commit, commit
	}
	return commits, nil
}

// fillChanges gives a stand-in its changes, if the query asks for them.
func fillChanges(commit *history.Commit, parent object.Snapshot, query history.Query) (err error) {
	if !query.Changes {
		return nil
	}
	commit.Changes, err = history.DiffByPath(parent, commit.Snapshot, query.Paths)
	for i := range commit.Changes {
		commit.Changes[i].Commit = commit
	}
	return err
}

// IsAncestor goes by the versions of releases that were learned or resolved. Names that are no versions have no order.
func (a *Archives) IsAncestor(ancestor, descendant object.ID) (bool, error) {
	first, second := a.Release(ancestor), a.Release(descendant)
	isPackedAgain := first.Version != "" && first.HasFilesOf(second)
	return ancestor == descendant || isPackedAgain || isLower(first, second), nil
}

func isLower(a, b baseline.Archive) bool {
	return Release{Version: strings.TrimPrefix(a.Version, "v")}.IsLowerThan(Release{Version: strings.TrimPrefix(b.Version, "v")})
}

// fetchTaggedBefore returns those of [Archives.taggedBefore] that can be had, with their hashes. It tries each once.
func (a *Archives) fetchTaggedBefore(later baseline.Archive) []baseline.Archive {
	tagged := a.taggedBefore(later)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if found, isKnown := a.predecessors[later]; isKnown {
		return found
	}
	var found []baseline.Archive
	for _, release := range tagged {
		if id, err := a.fetch(release); err == nil {
			release.SHA256 = id
			found = append(found, release)
		}
	}
	a.predecessors[later] = found
	return found
}

// taggedBefore lists the last few releases that the tags name before one, the last first, and without their hashes.
// A copy may be older than the config's range, so that does not count.
func (a *Archives) taggedBefore(later baseline.Archive) (releases []baseline.Archive) {
	const most = 8
	limit, isVersion := version.Parse(later.Version)
	if !isVersion || !a.hasVersionInLocation() {
		return nil
	}
	tags, _ := a.Tags() // Without them there is only less evidence.
	all := version.Series{Range: "*", Patterns: a.series.Patterns}
	for _, tag := range slices.Backward(all.InRange(tags)) {
		number := version.Dotted(all.Text(tag))
		if parsed, _ := version.Parse(number); parsed.Compare(limit) < 0 && len(releases) < most {
			releases = append(releases, baseline.Archive{Version: number, Tag: tag})
		}
	}
	return releases
}

// appendPinnedBefore continues a line of releases with those that the baseline was pinned to before its first.
func (a *Archives) appendPinnedBefore(line []baseline.Archive) []baseline.Archive {
	if a.Earlier == nil {
		return line
	}
	pinned := a.Earlier()
	pinned = pinned[indexOf(pinned, line[0].SHA256)+1:]
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, release := range pinned {
		if indexOf(line, release.SHA256) >= 0 {
			continue
		}
		_, canBeHad := a.cached(release.SHA256)
		if !canBeHad {
			_, err := a.load(release)
			canBeHad = err == nil
		}
		if canBeHad {
			line = append(line, release)
		}
	}
	return line
}

func indexOf(releases []baseline.Archive, id object.ID) int {
	return slices.IndexFunc(releases, func(release baseline.Archive) bool { return release.SHA256 == id })
}
