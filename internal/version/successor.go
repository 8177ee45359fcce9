package version

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

var (
	leadingNumbers = regexp.MustCompile(`^\d+(?:[._-]\d+)*`)
	endsInV        = regexp.MustCompile(`^(.+[._/-])[vV]$`)
	namesFix       = regexp.MustCompile(`^(?:hotfix|fix|security|patch|update|rev|sp|r|u)[._-]?\d*$`)
	namesPreview   = regexp.MustCompile(`(?i)rc|pre|alpha|beta|dev|nightly|snapshot|candidate`)
)

// Spelled is a tag that starts like a release, whatever follows its numbers.
type Spelled struct {
	Text    string // All after the prefix.
	numbers Version
	rest    string
}

// Spell reads a tag that has the prefix of one of the series' patterns, and then a number. A v between a name and the number may come and go.
func (s Series) Spell(tag string) (Spelled, bool) {
	prefixes := []string{"v", "V", ""}
	if len(s.Patterns) > 0 {
		prefixes = nil
	}
	for _, pattern := range s.Patterns {
		prefix, _, _ := strings.Cut(pattern, Placeholder)
		prefixes = append(prefixes, prefix)
	}
	for _, prefix := range prefixes {
		if named := endsInV.FindStringSubmatch(prefix); named != nil {
			prefix = named[1]
		}
		text, hasPrefix := strings.CutPrefix(tag, prefix)
		if prefix != "" {
			text = strings.TrimLeft(text, "._-vV")
		}
		digits := leadingNumbers.FindString(text)
		numbers, isVersion := Parse(digits)
		isDateOrBuild := prefix == "" && len(numbers.numbers) == 1
		if hasPrefix && isVersion && !isDateOrBuild {
			return Spelled{text, numbers, text[len(digits):]}, true
		}
	}
	return Spelled{}, false
}

// isPreview reports whether a word follows the numbers that marks neither a release nor a fix of one.
func (s Spelled) isPreview() bool {
	v, isVersion := Parse(s.Text)
	if !isVersion {
		return namesPreview.MatchString(s.rest)
	}
	return v.pre != "" && !marksRelease.MatchString(v.pre) && !namesFix.MatchString(v.pre)
}

// PossibleSuccessors returns the tags that are later releases if they descend from one, lowest first: those with
// its prefix that are neither beyond the range nor a pre-release of a higher version. Only history can tell which do.
func (s Series) PossibleSuccessors(release string, tags []string) (found []string) {
	constraint, err := semver.NewConstraint(s.Range)
	ours, isSpelled := s.Spell(release)
	if err != nil || !isSpelled {
		return nil
	}
	// Each pattern may count its versions apart, so its highest tag may be the latest release of all.
	var lastOfEach []string
	for _, pattern := range s.Patterns {
		lastOfEach = append(lastOfEach, Series{s.Range, []string{pattern}}.Highest(tags))
	}
	spelled := map[string]Spelled{}
	for _, tag := range tags {
		other, hasPrefix := s.Spell(tag)
		if !hasPrefix || tag == release || !constraint.Check(other.numbers.asSemver()) || s.hasOtherSuffix(tag, release, tags) {
			continue
		}
		order := other.numbers.Compare(ours.numbers)
		// Some projects count in decimals, where 1.1 comes after 1.05.
		isHigherDecimal := len(ours.numbers.numbers) == 2 && len(other.numbers.numbers) == 2 && other.Text > ours.Text
		if order == 0 || (order > 0 && !other.isPreview()) || (order < 0 && (isHigherDecimal || slices.Contains(lastOfEach, tag))) {
			found, spelled[tag] = append(found, tag), other
		}
	}
	slices.SortFunc(found, func(a, b string) int {
		return cmp.Or(spelled[a].numbers.Compare(spelled[b].numbers), comparePre("x"+spelled[a].rest, "x"+spelled[b].rest), cmp.Compare(a, b))
	})
	return found
}

// hasOtherSuffix reports whether a tag is of a series that a pattern's suffix leaves out, and that ran beside a release.
func (s Series) hasOtherSuffix(tag, release string, tags []string) bool {
	hasSuffix := func(pattern string) bool { return !strings.HasSuffix(pattern, Placeholder) }
	if s.Reads(tag) || !slices.ContainsFunc(s.Patterns, hasSuffix) {
		return false
	}
	ours, _ := s.Spell(release)
	theirs, _ := s.Spell(tag)
	return slices.ContainsFunc(tags, func(earlier string) bool {
		other, hasPrefix := s.Spell(earlier)
		return hasPrefix && earlier != tag && other.rest == theirs.rest && other.numbers.Compare(ours.numbers) <= 0
	})
}

// ReadsAsEarlier reports whether a tag's name puts it before a release: it has lower numbers, or says that it is a preview.
func (s Series) ReadsAsEarlier(tag, release string) bool {
	ours, _ := s.Spell(release)
	other, _ := s.Spell(tag)
	return other.numbers.Compare(ours.numbers) < 0 || (other.isPreview() && namesPreview.MatchString(other.rest))
}
