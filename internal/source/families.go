package source

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/version"
)

// family is the tags that share a pattern.
type family struct {
	pattern string
	tags    []string // Those in the range, lowest first.
}

func (f family) highest() string { return f.tags[len(f.tags)-1] }

// familiesIn returns those with a tag in a range, the largest first.
func familiesIn(tags []string, versionRange string) (families []family) {
	byPattern := map[string][]string{}
	for _, tag := range tags {
		if pattern := version.PatternOf(tag); pattern != "" && !version.IsForPreviews(pattern) {
			byPattern[pattern] = append(byPattern[pattern], tag)
		}
	}
	for pattern, own := range byPattern {
		if inRange := (version.Series{Range: versionRange, Patterns: []string{pattern}}).InRange(own); len(inRange) > 0 {
			families = append(families, family{pattern, inRange})
		}
	}
	slices.SortFunc(families, func(a, b family) int { return cmp.Or(len(b.tags)-len(a.tags), cmp.Compare(a.pattern, b.pattern)) })
	return families
}

// GuessPatterns works out the patterns of the releases in a range, for a copy of a folder. There are none where
// plain semver reads them. It asks for the copy's origin only if the upstream has several families of tags.
func GuessPatterns(source Source, versionRange, folder string, origin func() (git.Dated, error)) ([]string, error) {
	tags, err := source.Tags()
	if err != nil {
		return nil, err
	}
	families := concerning(folder, familiesIn(tags, versionRange))
	if len(families) > 1 && !arePlain(families, versionRange) {
		pin, err := origin()
		if err != nil {
			return nil, err
		}
		families = nearestAndLater(source, families, pin)
	}
	if arePlain(families, versionRange) {
		return nil, nil
	}
	patterns := make([]string, len(families))
	for i, f := range families {
		patterns[i] = f.pattern
	}
	return patterns, nil
}

func arePlain(families []family, versionRange string) bool {
	return !slices.ContainsFunc(families, func(f family) bool {
		return len(version.Series{Range: versionRange}.InRange(f.tags)) < len(f.tags)
	})
}

// concerning serves a repository of several modules, whose tags start with their folders.
func concerning(folder string, families []family) []family {
	deepest := ""
	for _, f := range families {
		if module := object.Parent(f.pattern); object.Within(path.Clean(folder), module) && len(module) > len(deepest) {
			deepest = module
		}
	}
	isOther := func(f family) bool { return object.Parent(f.pattern) != deepest }
	if own := slices.DeleteFunc(slices.Clone(families), isOther); len(own) > 0 {
		return own
	}
	return families // The folder in their names is no module's, as in release/1.2.
}

// nearestAndLater returns the family with the tag that is nearest to a commit, and those that took over from it.
func nearestAndLater(source Source, families []family, pin git.Dated) []family {
	var names []string
	for _, f := range families {
		names = append(names, f.tags...)
	}
	commits := source.DateTags(names)
	distance := func(f family) time.Duration {
		return f.distanceTo(pin, commits)
	}
	chosen := []family{slices.MinFunc(families, func(a, b family) int { return cmp.Compare(distance(a), distance(b)) })}
	for {
		last := chosen[len(chosen)-1]
		i := slices.IndexFunc(families, func(f family) bool { return f.succeeds(last, commits) })
		if i < 0 {
			return chosen
		}
		chosen = append(chosen, families[i])
	}
}

func (f family) distanceTo(pin git.Dated, commits map[string]git.Dated) time.Duration {
	least := time.Duration(1<<63 - 1)
	for _, tag := range f.tags {
		if commits[tag].ID == pin.ID {
			return -1
		}
		least = min(least, commits[tag].Date.Sub(pin.Date).Abs())
	}
	return least
}

// succeeds reports whether a project has only changed how it names its tags: this family starts where the other ends.
func (f family) succeeds(other family, commits map[string]git.Dated) bool {
	first, last := f.tags[0], other.highest()
	from, _ := version.Of(first)
	reached, _ := version.Of(last)
	isRenamed := strings.Count(f.pattern, "/") == strings.Count(other.pattern, "/") && !commits[first].Date.Before(commits[last].Date)
	return isRenamed && from.Compare(reached) > 0 && continues(first, last)
}
