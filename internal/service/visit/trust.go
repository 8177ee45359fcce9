package visit

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/driftgate/driftgate/internal/forge"
)

// A repository's config is written by anyone who can open a pull request. This file decides which
// upstreams it may name, and which of them are read with the forge's token.

// Trust is what the operator allows on one forge.
type Trust struct {
	Site    string   // The forge's URL, as [CanonicalURL] spells it.
	Foreign []string // Globs of the URLs beyond the forge that may be read.
	Private []string // Globs of the forge's repositories that may be read into more visible ones.
}

// Grant is the permission to read one upstream.
type Grant struct {
	URL string // To be fetched in place of the config's own spelling.
	// With both, the token is the second try: some forges want it even for what is public.
	Anonymously, WithToken bool
	Refusal                error // Why the forge will not take the token there, if it has said so.
}

// Admit decides whether a repository may read the upstream at location. It
// calls lookUp for a repository on the forge.
func (p *Trust) Admit(downstream forge.Repo, location string, lookUp func(name string) (forge.Repo, error)) (Grant, error) {
	address, err := CanonicalURL(location)
	if err != nil {
		return Grant{}, fmt.Errorf("the upstream's url is refused: %w", err)
	}
	name, onForge := strings.CutPrefix(address, p.Site+"/")
	if !onForge {
		if !matchesURL(p.Foreign, address) && !matchesURL(p.Foreign, strings.TrimSuffix(address, ".git")) {
			return Grant{}, notAllowed(address)
		}
		return Grant{URL: address, Anonymously: true}, nil
	}
	name = strings.TrimSuffix(name, ".git")
	upstream, err := lookUp(name)
	if errors.Is(err, forge.ErrForbidden) {
		// An IP allow list refuses every token, also for a public repository. What can be read without one is public.
		return Grant{URL: p.Site + "/" + name + ".git", Anonymously: true, Refusal: err}, nil
	}
	if err != nil && !errors.Is(err, forge.ErrNotFound) {
		return Grant{}, err
	}
	// One answer for both, or a pull request could probe for the names of private repositories.
	mayBeRead := audienceFits(upstream.Visibility, downstream.Visibility) || MatchesName(p.Private, upstream.FullName)
	if err != nil || !mayBeRead {
		return Grant{}, fmt.Errorf("%s does not exist, or is more private than %s; check the url, or ask the service's operator to add it to allow_private_upstreams",
			address, downstream.FullName)
	}
	return Grant{URL: upstream.CloneURL, Anonymously: upstream.Visibility == forge.Public, WithToken: true}, nil
}

// AdmitArchive decides whether the service may download from a location. No token goes there, even on the forge.
func (p *Trust) AdmitArchive(location string) error {
	address, err := CanonicalURL(location)
	if err != nil {
		return fmt.Errorf("it is refused: %w", err)
	}
	if !matchesURL(p.Foreign, address) {
		return notAllowed(address)
	}
	return nil
}

func notAllowed(address string) error {
	return fmt.Errorf("allow_upstreams does not cover %s; ask the service's operator to add it", address)
}

// audienceFits reports whether the downstream's audience is no wider than the upstream's.
func audienceFits(upstream, downstream forge.Visibility) bool {
	bothInternal := upstream == forge.Internal && downstream == forge.Internal
	return upstream == forge.Public || downstream == forge.Private || bothInternal
}

func matchesURL(globs []string, text string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, text) })
}

// MatchesName reports whether a glob matches a repository's name. As on the forges, case is ignored.
func MatchesName(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(name))
	})
}

// CheckURLGlob reports what is wrong with an entry of [Trust.Foreign].
func CheckURLGlob(glob string) error {
	if !doublestar.ValidatePattern(glob) {
		return doublestar.ErrBadPattern
	}
	_, rest, _ := strings.Cut(glob, "://")
	if host, path, _ := strings.Cut(rest, "/"); host == "**" && path != "" {
		return errors.New(`"**" as the host lets any server supply the rest as its path; name the host`)
	}
	return nil
}

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// CanonicalURL returns the one spelling of an HTTP URL. It refuses whatever git,
// a proxy and a server might read in different ways, and never quotes the URL,
// which may hold a password.
func CanonicalURL(location string) (string, error) {
	scheme, rest, _ := strings.Cut(location, "://")
	defaultPort := map[string]string{"https": ":443", "http": ":80"}[scheme]
	if defaultPort == "" {
		return "", errors.New("the service reads only https:// and http:// URLs, never a local path or another transport")
	}
	host, path, _ := strings.Cut(strings.TrimRight(rest, "/"), "/")
	if strings.Contains(host, "@") {
		return "", errors.New("the URL must hold no user name or password")
	}
	if parsed, err := url.Parse(scheme + "://" + host); err != nil || parsed.Hostname() == "" || !consistsOf(host, "-._:[]") {
		return "", errors.New("the URL's host must be a plain ASCII name or an address, with an optional port")
	}
	origin := scheme + "://" + strings.TrimSuffix(strings.ToLower(host), defaultPort)
	if path == "" {
		return origin, nil
	}
	for segment := range strings.SplitSeq(path, "/") {
		if strings.Trim(segment, ".") == "" || !consistsOf(segment, "-._+~") {
			return "", errors.New(`the URL's path must be plain: no "..", "//", percent-encoding, query or fragment`)
		}
	}
	return origin + "/" + path, nil
}

func consistsOf(text, punctuation string) bool {
	return strings.Trim(text, alphanumeric+punctuation) == ""
}

// SameRepo reports whether two URLs name the same repository on a forge.
func SameRepo(a, b string) bool {
	a, errA := CanonicalURL(a)
	b, errB := CanonicalURL(b)
	return errA == nil && errB == nil && strings.EqualFold(strings.TrimSuffix(a, ".git"), strings.TrimSuffix(b, ".git"))
}
