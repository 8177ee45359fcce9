package source

import (
	"slices"

	"github.com/driftgate/driftgate/internal/version"
)

// successorOf returns the last release that descends from a tag under a name which the series does not
// put after it, such as v1.2.0.1 or v1.2.0-hotfix after v1.2.0. Without one, it returns the tag.
func successorOf(repository Source, series version.Series, tag string, tags []string) (string, error) {
	candidates := series.PossibleSuccessors(tag, tags)
	if len(candidates) == 0 {
		return tag, nil
	}
	commits := repository.DateTags(append(candidates, tag)) // One fetch for all.
	for _, name := range append(candidates, tag) {
		if _, isDated := commits[name]; !isDated {
			_, err := repository.Resolve("refs/tags/" + name)
			return tag, err
		}
	}
	release := commits[tag]
	// Nearly every release has candidates before it. Their dates spare a check the fetch of the history.
	candidates = slices.DeleteFunc(candidates, func(name string) bool {
		isBefore := commits[name].Date.Before(release.Date) && series.ReadsAsEarlier(name, tag)
		return isBefore || commits[name].ID == release.ID
	})
	last := tag
	for _, name := range candidates {
		if err := repository.Reach(commits[name].ID); err != nil {
			return tag, err
		}
		descends, err := repository.IsAncestor(release.ID, commits[name].ID)
		if err != nil {
			return tag, err
		}
		if !descends {
			continue
		}
		isContained, err := repository.IsAncestor(commits[name].ID, commits[last].ID)
		if err != nil {
			return tag, err
		}
		if !isContained {
			last = name
		}
	}
	return last, nil
}
