package osv

import (
	"net/url"
	"strings"
)

// Link is a commit that a web address shows.
type Link struct {
	Repo   string // As [RepositoryKey] spells it.
	Commit string // In lower case, and perhaps shortened.
}

// RepositoryKey spells all addresses of one repository alike: without the
// scheme, the login, the port and ".git", and in lower case.
func RepositoryKey(location string) string { return strings.ToLower(RepositoryName(location)) }

// RepositoryName is [RepositoryKey] in the case that the address has.
func RepositoryName(location string) string {
	_, rest, hasScheme := strings.Cut(strings.TrimSpace(location), "://")
	if !hasScheme {
		rest = strings.Replace(strings.TrimSpace(location), ":", "/", 1) // As in git@host:path.
	}
	rest, _, _ = strings.Cut(rest, "?")
	host, path, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	path = strings.TrimSuffix(strings.Trim(path, "/"), ".git")
	return strings.TrimSuffix(strings.TrimPrefix(host, "www.")+"/"+path, "/")
}

// commitLink knows the addresses of GitHub, GitLab, Gitea, Bitbucket, Gitiles, cgit and gitweb.
func commitLink(address *url.URL) (Link, bool) {
	repository := address.Host + address.Path
	for _, marker := range []string{"/pull/", "/-/", "/commit", "/+/", "/patch"} {
		repository, _, _ = strings.Cut(repository, marker)
	}
	link := Link{Repo: RepositoryKey("https://" + repository)}
	for _, pair := range strings.FieldsFunc(address.RawQuery, func(r rune) bool { return r == '&' || r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		namesCommit := key == "id" || key == "h"
		isBugNumber := len(value) < 12 && strings.Trim(value, "0123456789") == ""
		if namesCommit && isAbbreviation(value) && !isBugNumber {
			link.Commit = strings.ToLower(value)
			return link, true
		}
	}
	for _, marker := range []string{"/commit/", "/commits/", "/+/", "/stable/c/", "/linus/"} {
		_, rest, _ := strings.Cut(address.Path, marker)
		if end := strings.IndexAny(rest, "./^"); end >= 0 {
			rest = rest[:end]
		}
		if isAbbreviation(rest) {
			link.Commit = strings.ToLower(rest)
			return link, true
		}
	}
	return Link{}, false
}

func isAbbreviation(text string) bool {
	return len(text) >= 7 && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}

func isCommitID(text string) bool {
	isWhole := len(text) == 40 || len(text) == 64
	return isWhole && isAbbreviation(text)
}
