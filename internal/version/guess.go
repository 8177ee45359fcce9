package version

import (
	"regexp"
	"strings"
)

var (
	// One name keeps to one separator, which tells the 2 of pcre2-10.42 from its version.
	runsOfNumbers = []*regexp.Regexp{regexp.MustCompile(`\d+(\.\d+)*`), regexp.MustCompile(`\d+(_\d+)+`), regexp.MustCompile(`\d+(-\d+)+`)}
	marksPreview  = regexp.MustCompile(`(?i)(^|[^a-z])(rc|pre|alpha|beta|dev|nightly|snapshot|candidate)[._/-]?v?\{`)
	marksRelease  = regexp.MustCompile(`(?i)^[._-]?(release|rel|stable|final|ga|lts)$`)
)

// PatternOf guesses the pattern of the series that a tag belongs to. It is "" for a tag without a version.
func PatternOf(tag string) string {
	start, end, most := 0, 0, 0
	for _, runs := range runsOfNumbers {
		for _, at := range runs.FindAllStringIndex(tag, -1) {
			if count := len(part.FindAllString(tag[at[0]:at[1]], -1)); count > most {
				start, end, most = at[0], at[1], count
			}
		}
	}
	prefix, rest := tag[:start], tag[end:]
	isDateOrBuild := most == 1 && !strings.HasSuffix(prefix, "v")
	if _, isVersion := Parse(tag[start:]); !isVersion || isDateOrBuild {
		return ""
	}
	if marksRelease.MatchString(rest) {
		return prefix + Placeholder + rest
	}
	return prefix + Placeholder
}

// Of returns the version of a tag by its own pattern.
func Of(tag string) (Version, bool) {
	return Parse(Series{Patterns: []string{PatternOf(tag)}}.Text(tag))
}

// IsForPreviews reports whether a pattern's own words mark its tags as no releases, as in rc-{version}.
func IsForPreviews(pattern string) bool { return marksPreview.MatchString(pattern) }
