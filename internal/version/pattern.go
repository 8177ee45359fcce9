package version

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file guesses how a project names its releases.

var (
	// One name keeps to one separator, which tells the 2 of pcre2-10.42 from its version.
	runsOfNumbers = []*regexp.Regexp{regexp.MustCompile(`\d+(\.\d+)*`), regexp.MustCompile(`\d+(_\d+)+`), regexp.MustCompile(`\d+(-\d+)+`)}
	marksPreview  = regexp.MustCompile(`(?i)(^|[^a-z])(rc|pre|alpha|beta|dev|nightly|snapshot|candidate)[._/-]?v?\{`)
	marksRelease  = regexp.MustCompile(`(?i)^[._-]?(release|rel|stable|final|ga|lts)$`)
)

// PatternOf guesses the pattern of the series that a tag belongs to. It is "" for a tag without a version.
// So it is for a single number without a v, which is mostly a date or a build.
func PatternOf(tag string) string {
	pattern, isSingle := anyPatternOf(tag)
	if isSingle {
		return ""
	}
	return pattern
}

func anyPatternOf(tag string) (pattern string, isSingle bool) {
	start, end, most := 0, 0, 0
	for _, runs := range runsOfNumbers {
		for _, at := range runs.FindAllStringIndex(tag, -1) {
			if count := len(part.FindAllString(tag[at[0]:at[1]], -1)); count > most {
				start, end, most = at[0], at[1], count
			}
		}
	}
	prefix, rest := tag[:start], tag[end:]
	if _, isVersion := Parse(tag[start:]); !isVersion {
		return "", false
	}
	if !marksRelease.MatchString(rest) {
		rest = ""
	}
	return prefix + Placeholder + rest, most == 1 && !strings.HasSuffix(prefix, "v")
}

// NameIn returns the name of the project or package that a pattern's tags start with, as core for @scope/core@{version}. It may be "".
func NameIn(pattern string) string {
	prefix, _, _ := strings.Cut(strings.ToLower(pattern), Placeholder)
	name := path.Base("/" + strings.TrimRight(strings.TrimSuffix(prefix, "v"), "@-_./"))
	if len(name) <= 1 || name == "version" || marksRelease.MatchString(strings.TrimSuffix(name, "s")) {
		return ""
	}
	return strings.ReplaceAll(name, "_", "-")
}

// NamesPartOf reports whether a pattern's tags start with the name of one of a path's directories, as derive-v{version} does for serde_derive/src.
func NamesPartOf(pattern, folder string) bool {
	name := NameIn(pattern)
	return name != "" && slices.ContainsFunc(strings.Split(strings.ReplaceAll(strings.ToLower(folder), "_", "-"), "/"), func(part string) bool {
		return strings.HasSuffix("-"+part, "-"+name)
	})
}

// AreSiblings reports whether one pattern's name is the other's with a further word, as with tiny-curl and curl. That is another product.
func AreSiblings(pattern, other string) bool {
	a, b := "-"+NameIn(pattern)+"-", "-"+NameIn(other)+"-"
	return a != b && (strings.Contains(a, b) || strings.Contains(b, a))
}

// ModuleOf returns the folder that a pattern's tags start with, as those of a module do. A word such as release/ is no folder.
func ModuleOf(pattern string) string {
	folder := pattern[:max(strings.LastIndex(pattern, "/"), 0)]
	if marksRelease.MatchString(strings.TrimSuffix(folder, "s")) {
		return ""
	}
	return folder
}

// Of returns the version of a tag by its own pattern.
func Of(tag string) (Version, bool) {
	return Parse(Series{Patterns: []string{PatternOf(tag)}}.Text(tag))
}

// ByPattern sorts the tags of releases into their families. Single numbers, as in r55 or 2023c,
// are releases only if the project has no others, and most of its tags have one such form.
func ByPattern(tags []string) map[string][]string {
	families, singles := map[string][]string{}, map[string][]string{}
	for _, tag := range tags {
		switch pattern, isSingle := anyPatternOf(tag); {
		case pattern == "", IsForPreviews(pattern):
		case isSingle:
			singles[pattern] = append(singles[pattern], tag)
		default:
			families[pattern] = append(families[pattern], tag)
		}
	}
	for pattern, own := range singles {
		if len(families) == 0 && len(own) > 1 && 2*len(own) > len(tags) {
			families[pattern] = own
		}
	}
	return families
}

// IsForPreviews reports whether a pattern's own words mark its tags as no releases, as in rc-{version}.
func IsForPreviews(pattern string) bool { return marksPreview.MatchString(pattern) }
