package source

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/version"
)

// mostOddTags bounds the tags whose commits are read, and so fetched from a URL.
const mostOddTags = 16

// NewerOddTags returns tags that cannot be read as versions, and are newer than
// the one that is followed. They may be releases under a new scheme of names.
func NewerOddTags(source Source, scope *drift.Scope, followed string) ([]string, error) {
	tags, err := source.Tags()
	if err != nil {
		return nil, err
	}
	odd := slices.DeleteFunc(tags, seriesOf(scope).Reads)
	if len(scope.TagPattern) > 0 {
		odd = withoutOtherSeries(odd, followed)
	}
	if len(odd) == 0 {
		return nil, nil
	}
	odd = likeliestNewer(odd, followed)
	commits := source.DateTags(append([]string{followed}, odd...))
	return slices.DeleteFunc(odd, func(tag string) bool {
		return !isNewer(source, commits[tag], commits[followed], continues(tag, followed))
	}), nil
}

// withoutOtherSeries drops the families that were there beside the followed tag's, which a pattern has chosen to leave out.
func withoutOtherSeries(tags []string, followed string) []string {
	reached, _ := version.Of(followed)
	isOther := map[string]bool{}
	for _, tag := range tags {
		if v, ok := version.Of(tag); ok && v.Compare(reached) <= 0 {
			isOther[version.PatternOf(tag)] = true
		}
	}
	return slices.DeleteFunc(tags, func(tag string) bool {
		pattern := version.PatternOf(tag)
		return isOther[pattern] || version.IsForPreviews(pattern)
	})
}

// isNewer goes by the commits' dates. History settles a tie, and a date that the names
// contradict. Where that cannot tell either, the names decide.
func isNewer(source Source, tag, followed git.Dated, newerByName bool) bool {
	order := tag.Date.Compare(followed.Date)
	switch {
	case tag.ID.IsZero(), followed.ID.IsZero():
		return newerByName
	case tag.ID == followed.ID:
		return false
	case order < 0 && !newerByName:
		return false
	case precedes(source, followed, tag):
		return true
	case order < 0, precedes(source, tag, followed):
		return false
	}
	return order > 0 || newerByName
}

// precedes is false where the history at hand does not show it.
func precedes(source Source, ancestor, descendant git.Dated) bool {
	history, err := source.History()
	if err != nil {
		return false
	}
	shown, _ := history.IsAncestor(ancestor.ID, descendant.ID) // A warning is not worth a failed check.
	return shown
}

var digits = regexp.MustCompile(`[0-9]+`)

func numbersIn(tag string) (numbers []uint64) {
	for _, run := range digits.FindAllString(tag, -1) {
		number, _ := strconv.ParseUint(run, 10, 64) // One that overflows counts as the largest.
		numbers = append(numbers, number)
	}
	return numbers
}

// continues reports whether a tag's numbers could follow another's: they are
// higher, and not by a leap, as those of a date would be.
func continues(tag, followed string) bool {
	numbers, reached := numbersIn(tag), numbersIn(followed)
	return len(numbers) > 0 && len(reached) > 0 && slices.Compare(numbers, reached) > 0 && numbers[0] <= reached[0]+1
}

// likeliestNewer chooses among many tags. Those that differ only in their numbers are a
// series, and each series offers its highest before any offers its second.
func likeliestNewer(tags []string, followed string) []string {
	type candidate struct {
		name    string
		numbers []uint64
		leap    int // 0 if it continues the followed tag.
		place   int // In its series.
	}
	candidates := make([]candidate, len(tags))
	for i, tag := range tags {
		if candidates[i] = (candidate{name: tag, numbers: numbersIn(tag)}); !continues(tag, followed) {
			candidates[i].leap = 1
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.leap-b.leap, slices.Compare(b.numbers, a.numbers), cmp.Compare(a.name, b.name))
	})
	sizes := map[string]int{}
	for i := range candidates {
		series := digits.ReplaceAllString(candidates[i].name, "0")
		candidates[i].place = sizes[series]
		sizes[series]++
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.place - b.place })
	chosen := make([]string, min(len(candidates), mostOddTags))
	for i := range chosen {
		chosen[i] = candidates[i].name
	}
	return chosen
}
