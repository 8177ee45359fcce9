package source

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/history"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/version"
)

// Tracked returns the commit that an upstream's ref or range of tags stands for now, and its name.
func Tracked(source Source, scope *drift.Scope) (commit history.Commit, name string, err error) {
	if scope.Tags == "" {
		commit, err = source.Tip(scope.Ref)
		return commit, cmp.Or(scope.Ref, source.Release(commit.ID).Version), err
	}
	tags, err := source.Tags()
	if err != nil {
		return commit, "", err
	}
	name = seriesOf(scope).Highest(tags)
	if name == "" {
		return commit, "", noTagError(source, scope, tags)
	}
	repository := source
	if archives, areArchives := source.(*Archives); areArchives {
		if repository, err = archives.Repository(); err != nil {
			return commit, "", err
		}
	}
	if name, err = successorOf(repository, seriesOf(scope), name, tags); err != nil {
		return commit, "", err
	}
	commit, err = source.Resolve("refs/tags/" + name)
	return commit, name, err
}

func noTagError(source Source, scope *drift.Scope, tags []string) error {
	repository := source.String()
	if scope.Archive != "" {
		repository = quote.Path(git.Redact(scope.URL))
	}
	advice := "widen tags in " + drift.ConfigFile + ", or fetch the tags there"
	if others := familiesIn(tags, scope.Tags); len(others) > 0 {
		advice = fmt.Sprintf("to follow tags such as %s, write tag_pattern = %s in %s", quote.Always(others[0].highest()), quote.Always(others[0].pattern), drift.ConfigFile)
	}
	return fmt.Errorf("no tag of %s is in the range %q; %s", repository, scope.Tags, advice)
}

func seriesOf(scope *drift.Scope) version.Series {
	return version.Series{Range: scope.Tags, Patterns: scope.TagPattern}
}

// versionOfTag returns a tag's version with dots, or "". It also reads a successor such as v1.2.0.1, which the series does not.
func versionOfTag(series version.Series, tag string) string {
	spelled, _ := series.Spell(tag)
	return version.Dotted(cmp.Or(series.Text(tag), spelled.Text))
}

// family is the tags that share a pattern.
type family struct {
	pattern   string
	tags      []string // Those in the range, lowest first.
	namesCopy bool     // Its tags start with the name of a directory that holds our originals.
}

func (f family) highest() string { return f.tags[len(f.tags)-1] }

// familiesIn returns those with a tag in a range, the largest first.
func familiesIn(tags []string, versionRange string) (families []family) {
	for pattern, own := range version.ByPattern(tags) {
		if inRange := (version.Series{Range: versionRange, Patterns: []string{pattern}}).InRange(own); len(inRange) > 0 {
			families = append(families, family{pattern: pattern, tags: inRange})
		}
	}
	slices.SortFunc(families, func(a, b family) int { return cmp.Or(len(b.tags)-len(a.tags), cmp.Compare(a.pattern, b.pattern)) })
	return families
}

// GuessPatterns works out the patterns of the releases in a range, for a copy of a folder. There are none where
// plain semver reads them. It asks for the copy's origin only if the upstream has several families of tags.
func GuessPatterns(source Source, versionRange, folder string, origin func() (history.Commit, error)) ([]string, error) {
	tags, err := source.Tags()
	if err != nil {
		return nil, err
	}
	families := familiesOfModule(folder, familiesIn(tags, versionRange))
	if len(families) > 1 && neededPatterns(families, versionRange) != nil {
		pin, err := origin()
		if err != nil {
			return nil, err
		}
		families = nearestAndLater(source, families, pin)
	}
	return neededPatterns(families, versionRange), nil
}

// neededPatterns returns the families' patterns, or nil if plain semver reads all their tags.
func neededPatterns(families []family, versionRange string) (patterns []string) {
	plain, isNeeded := version.Series{Range: versionRange}, false
	for _, f := range families {
		patterns = append(patterns, f.pattern)
		isNeeded = isNeeded || len(plain.InRange(f.tags)) < len(f.tags)
	}
	if !isNeeded {
		return nil
	}
	return patterns
}

// familiesOfModule keeps the families of the module that holds a directory. In a repository
// of several modules, each one's tags start with its directory or with its name.
func familiesOfModule(folder string, families []family) []family {
	deepest := ""
	for _, f := range families {
		if module := version.ModuleOf(f.pattern); object.Within(path.Clean(folder), module) && len(module) > len(deepest) {
			deepest = module
		}
	}
	isOther := func(f family) bool { return version.ModuleOf(f.pattern) != deepest }
	own := slices.DeleteFunc(slices.Clone(families), isOther)
	if len(own) == 0 {
		own = families // The folder in their names is no module's, as in upstream/1.2.
	}
	for i := range own {
		own[i].namesCopy = version.NamesPartOf(own[i].pattern, folder)
	}
	if own = movedAhead(own, func(f family) bool { return f.namesCopy }); len(own) == 0 || !own[0].namesCopy {
		return own
	}
	return slices.DeleteFunc(own, func(f family) bool { return !f.namesCopy && version.NameIn(f.pattern) != "" })
}

// movedAhead returns the items that pass a test, and then the others.
func movedAhead[T any](items []T, test func(T) bool) []T {
	fails := func(item T) bool { return !test(item) }
	return append(slices.DeleteFunc(slices.Clone(items), fails), slices.DeleteFunc(items, test)...)
}

// nearestAndLater returns the family with the tag that is nearest to a commit, and those that took over from it.
func nearestAndLater(source Source, families []family, pin history.Commit) []family {
	var names []string
	for _, f := range families {
		names = append(names, f.tags...)
	}
	commits := source.DateTags(names)
	chosen := []family{slices.MinFunc(families, func(a, b family) int { return cmp.Compare(a.distanceTo(pin, commits), b.distanceTo(pin, commits)) })}
	for {
		last := chosen[len(chosen)-1]
		i := slices.IndexFunc(families, func(f family) bool { return f.succeeds(last, source, commits) })
		if i < 0 {
			return chosen
		}
		chosen = append(chosen, families[i])
	}
}

func (f family) distanceTo(pin history.Commit, commits map[string]history.Commit) time.Duration {
	least := time.Duration(math.MaxInt64)
	for _, tag := range f.tags {
		if commits[tag].ID == pin.ID {
			return -1
		}
		least = min(least, commits[tag].Date.Sub(pin.Date).Abs())
	}
	return least
}

// succeeds reports whether a project has only changed how it names its tags: this family starts where the other ends.
func (f family) succeeds(other family, source Source, commits map[string]history.Commit) bool {
	first, last := f.tags[0], other.highest()
	from, _ := version.Of(first)
	reached, _ := version.Of(last)
	start, end := commits[first], commits[last]
	switch {
	case strings.Count(f.pattern, "/") != strings.Count(other.pattern, "/"), version.AreSiblings(f.pattern, other.pattern):
		return false
	case from.Compare(reached) <= 0, !continues(first, last), start.Date.Before(end.Date):
		return false
	}
	return start.Date.After(end.Date) || start.ID == end.ID || !precedes(source, start, end)
}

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
func isNewer(source Source, tag, followed history.Commit, newerByName bool) bool {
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
func precedes(source Source, ancestor, descendant history.Commit) bool {
	shown, _ := source.IsAncestor(ancestor.ID, descendant.ID) // A warning is not worth a failed check.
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
		candidates[i] = candidate{name: tag, numbers: numbersIn(tag)}
		if !continues(tag, followed) {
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

// successorOf returns the last release that descends from a tag under a name which the series does not
// put after it, such as v1.2.0.1 or v1.2.0-hotfix after v1.2.0. Without one, it returns the tag.
func successorOf(repository Source, series version.Series, tag string, tags []string) (string, error) {
	candidates := series.PossibleSuccessors(tag, tags)
	if len(candidates) == 0 {
		return tag, nil
	}
	names := slices.Concat(candidates, []string{tag})
	commits := map[string]history.Commit{}
	maps.Copy(commits, repository.DateTags(names)) // One fetch for all.
	for _, name := range names {
		if _, isDated := commits[name]; isDated {
			continue
		}
		// That fetch reports no error. To pass over the tag would hide a release.
		commit, err := repository.Resolve("refs/tags/" + name)
		if err != nil {
			return tag, err
		}
		commits[name] = commit
	}
	release := commits[tag]
	// Nearly every release has candidates before it. Their dates spare a check the fetch of the history.
	candidates = slices.DeleteFunc(candidates, func(name string) bool {
		date := commits[name].Date
		isBefore := !date.IsZero() && date.Before(release.Date) && series.ReadsAsEarlier(name, tag)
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
