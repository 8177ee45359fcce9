package trust

import (
	"errors"
	"net/url"
	"strings"
)

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// Canonical returns the one spelling of an HTTP URL. It refuses whatever git,
// a proxy and a server might read in different ways, and never quotes the URL,
// which may hold a password.
func Canonical(location string) (string, error) {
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
	a, errA := Canonical(a)
	b, errB := Canonical(b)
	return errA == nil && errB == nil && strings.EqualFold(strings.TrimSuffix(a, ".git"), strings.TrimSuffix(b, ".git"))
}
