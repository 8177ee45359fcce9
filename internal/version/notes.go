package version

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file tells the routine changes of a release, such as version numbers and release notes, from its fixes.

// lazily compiles on first use, so that no other command pays for it.
func lazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
}

var (
	notesName      = lazily(`(^|/)(\.?(change_?log|changes|news|history|announce|whatsnew|rel(ease)?[-_]?notes|version)[^/]*|(change_?log(\.d)?|news|rel(ease)?[-_]?notes|releases)/.*)$`)
	tellsOfVersion = lazily(`vers?(ion)?(\b|_|num)|release|major|minor|micro|patch|tweak|revision|\bdate\b|_date|copyright|\(c\)|soname|\d+\.\d+\.\d+|\b(19|20)\d\d-\d\d`)
	partOfVersion  = lazily(`\b(v?\d[\w.+:-]*|dev(el)?|pre|git|snapshot|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\b|[\s,"'.-]`)
	isCondition    = lazily(`^\W*(if|elif|else|while|for|assert)\b`)
	opensEntry     = lazily(`^\W*(v|version\s+)?\d+\.\d+\.\d+`)
)

// IsNotes reports whether a file only tells of releases, as a ChangeLog does. Source code never does.
func IsNotes(file string) bool {
	isText := slices.Contains([]string{"", ".md", ".rst", ".txt", ".adoc", ".html", ".yaml", ".yml"}, strings.ToLower(path.Ext(file)))
	return isText && notesName().MatchString(file)
}

// OnlyMarksRelease reports whether an edit does no more than to change version numbers and dates, or to add an entry to a list of releases.
func OnlyMarksRelease(removed, added string) bool {
	old, now := withoutNumbers(removed), withoutNumbers(added)
	if slices.Equal(old, now) {
		return true
	}
	isCode := strings.ContainsAny(added, ";{}")
	return len(old) == 0 && !isCode && opensEntry().MatchString(added)
}

// withoutNumbers leaves a number on a line that says nothing of versions, since it may be a limit.
func withoutNumbers(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if tellsOfVersion().MatchString(line) && !isCondition().MatchString(line) {
			line = partOfVersion().ReplaceAllString(line, "")
		}
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
