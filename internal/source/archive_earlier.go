package source

import (
	"slices"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/version"
)

// Released is an archive with its files.
type Released struct {
	baseline.Archive
	object.Snapshot
}

// ReleasedBefore returns the last few releases that the tags name before one, oldest first, as far as they can be had.
// It returns none if the source has commits.
func ReleasedBefore(source Source, id object.ID) (releases []Released) {
	a, isArchive := source.(*Archives)
	if !isArchive {
		return nil
	}
	tagged := a.taggedBefore(Release(a, id))
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, release := range slices.Backward(tagged) {
		var err error
		if release.SHA256, err = a.fetch(release); err == nil {
			commit, _ := a.shelved(release.SHA256)
			releases = append(releases, Released{release, commit.Snapshot})
		}
	}
	return releases
}

// Predecessors is [ReleasedBefore], but the last first, and then any others that the baseline was once pinned to.
func Predecessors(source Source, pin object.ID) []Released {
	releases := ReleasedBefore(source, pin)
	slices.Reverse(releases)
	a, isArchive := source.(*Archives)
	if !isArchive || a.Earlier == nil {
		return releases
	}
	earlier := a.Earlier()
	earlier = earlier[slices.IndexFunc(earlier, func(release baseline.Archive) bool { return release.SHA256 == pin })+1:]
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, release := range earlier {
		if slices.ContainsFunc(releases, func(r Released) bool { return r.SHA256 == release.SHA256 }) {
			continue
		}
		commit, canBeHad := a.shelved(release.SHA256)
		if !canBeHad {
			var err error
			commit, err = a.load(release)
			canBeHad = err == nil
		}
		if canBeHad {
			releases = append(releases, Released{release, commit.Snapshot})
		}
	}
	return releases
}

// taggedBefore lists the last first, and without their hashes. A copy may be older than the config's range, so that does not count.
func (a *Archives) taggedBefore(later baseline.Archive) (releases []baseline.Archive) {
	const most = 8
	limit, isVersion := version.Parse(later.Version)
	if !isVersion || Location(a.template, later) == a.template {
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
