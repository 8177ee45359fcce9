package forge

import (
	"errors"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// CheckPattern reports what is wrong with a repository pattern. A pattern is a
// full name, or an owner and a glob: "acme/lib-*". Case is ignored. On GitLab
// "acme/*" stops at subgroups, and "acme/**" enters them.
func CheckPattern(pattern string) error {
	owner, rest := OwnerAndName(pattern)
	if !PlainName(owner) || rest == "" {
		return errors.New(`a pattern must start with its owner's name in full, as in "acme/app" or "acme/lib-*"`)
	}
	if !doublestar.ValidatePattern(pattern) {
		return doublestar.ErrBadPattern
	}
	return nil
}

// PlainName reports whether part can be an owner or a name: it has no wildcard, and nothing that a URL reads.
func PlainName(part string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.+"
	return part != "" && part != "." && part != ".." && strings.Trim(part, allowed) == ""
}

// OwnerAndName splits a full name at its first slash.
func OwnerAndName(repo string) (owner, name string) {
	owner, name, _ = strings.Cut(repo, "/")
	return owner, name
}
