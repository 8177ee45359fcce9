package git

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// IsURL reports whether git would take a location for a URL rather than a path.
func IsURL(location string) bool {
	colon := strings.IndexByte(location, ':')
	return colon > 1 && !strings.ContainsAny(location[:colon], `/\`) // A colon at 1 follows a drive letter.
}

// Host returns the name of a URL's server, without a user or a port.
func Host(location string) string {
	if !strings.Contains(location, "://") {
		server, _, _ := strings.Cut(location, ":") // As in git@host:path.
		location = "ssh://" + server
	}
	parsed, err := url.Parse(location)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

// Login is a user name and a password or token for HTTP.
type Login struct{ User, Password string }

// splitURL checks that a URL can be nothing but a URL to git, and takes its login out.
func splitURL(location string) (clean string, login *Login, err error) {
	scheme, rest, hasScheme := strings.Cut(location, "://")
	if !hasScheme {
		scheme, rest = "ssh", location
	}
	host, _, _ := strings.Cut(rest, "/")
	isHTTP := scheme == "https" || scheme == "http"
	namesHelper := !hasScheme && strings.Contains(host, "::") && !strings.Contains(host, "[") // As in ext::sh, and not in IPv6.
	dashAfterUser := !isHTTP && strings.Contains(host, "@-")
	switch {
	case namesHelper, !slices.Contains([]string{"https", "http", "ssh", "git+ssh", "git", "file"}, scheme):
		return "", nil, fmt.Errorf("%s uses a transport that driftgate does not; use https, http, ssh, git or file", quote.Always(Redact(location)))
	case strings.HasPrefix(host, "-"), dashAfterUser, quote.Line(location) != location:
		return "", nil, fmt.Errorf("%s is not a valid URL; its host must not start with \"-\"", quote.Always(Redact(location)))
	case !isHTTP:
		return Redact(location), nil, nil
	}
	parsed, err := url.Parse(location)
	// A password such as 12/ab parses, as a port and a path.
	misread := err == nil && parsed.User == nil && withoutLogins(location) != location
	if err != nil || misread {
		// The parser's own message would repeat the password.
		return "", nil, fmt.Errorf("%s is not a valid URL; percent-encode special characters, or leave the password to a git credential helper", quote.Always(Redact(location)))
	}
	if parsed.User != nil {
		password, _ := parsed.User.Password()
		login, parsed.User = &Login{parsed.User.Username(), password}, nil
	}
	return parsed.String(), login, nil
}

// credentialHelper answers from the environment, so the password is in no argument and no file.
const credentialHelper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$DRIFTGATE_GIT_USER" "$DRIFTGATE_GIT_PASSWORD"; }; f` //nolint:gosec // It names variables, and holds no secret.

// forHost returns what makes git offer the login to the URL's host, and to no other.
func (l *Login) forHost(location string) (settings []setting, env []string) {
	scheme, rest, _ := strings.Cut(location, "://")
	host, _, _ := strings.Cut(rest, "/")
	key := "credential." + scheme + "://" + host + ".helper"
	// The empty value drops the user's own helpers, which would store the password.
	return []setting{{key, ""}, {key, credentialHelper}}, []string{"DRIFTGATE_GIT_USER=" + l.User, "DRIFTGATE_GIT_PASSWORD=" + l.Password}
}

// remoteName is what git calls the server of a cache.
//
// When git misses an object in a partial clone, it runs "git fetch NAME" by
// itself. Against a static file server each such fetch misses the object again,
// and starts another, without end. GIT_NO_LAZY_FETCH stops that only in recent
// gits. So the name is a bad option: we pass it after "--", git does not, and
// its own fetch ends before it reaches the network.
const remoteName = "--jobs=none"

// cacheSettings returns what every git in the cache runs with.
func (rm *Remote) cacheSettings() (settings []setting, env []string) {
	settings = []setting{
		{"remote." + remoteName + ".url", rm.url},
		{"gc.autoDetach", "false"}, {"maintenance.autoDetach", "false"}, {"core.hooksPath", os.DevNull},
		{"fetch.prune", "false"}, {"fetch.pruneTags", "false"}, {"fetch.writeCommitGraph", "false"},
	}
	if rm.kind != wholeCache {
		settings = append(settings, setting{"remote." + remoteName + ".promisor", "true"}, setting{"remote." + remoteName + ".partialclonefilter", "blob:none"})
	}
	// Some of git's refusals are known only by their English words.
	return settings, []string{"GIT_NO_LAZY_FETCH=1", "LANGUAGE=en"}
}

// online runs a command that talks to the server.
func (rm *Remote) online(c *command) (string, error) {
	if silence := rm.silence.Load(); silence != nil {
		return "", *silence
	}
	c.online()
	switch downstream := rm.access.Downstream; {
	case rm.access.Unattended:
		c.set("credential.helper", "").set("http.followRedirects", "false").
			with("GIT_ALLOW_PROTOCOL=http:https", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=")
	case downstream != nil:
		settings, err := downstream.network()
		if err != nil {
			return "", fmt.Errorf("reading the git config of %s: %w", downstream, err)
		}
		c.settings = append(c.settings, settings...)
		c.dir = downstream.folder() // Relative paths in those settings start there.
	}
	if rm.access.SignIn != nil {
		login, err := rm.access.SignIn(rm.probe.ctx)
		if err != nil {
			return "", err
		}
		settings, env := login.forHost(rm.url)
		c.settings = append(c.settings, settings...)
		c.with(env...)
	}
	out, err := rm.access.Terminal.run(c)
	if gitSaid(err, "Operation too slow") {
		err = fmt.Errorf("%w for %s", errSilent, patience)
	}
	if errors.Is(err, errSilent) {
		rm.silence.Store(&err)
	}
	return out, err
}

// networkSettings returns the settings for reaching a server that hold in this
// repository and not outside it: its own, and those of an includeIf that names it.
func (r *Repo) networkSettings() ([]setting, error) {
	inside, err := listNetworkSettings(r.git("config", "--null", "--list"))
	if err != nil || len(inside) == 0 {
		return nil, err
	}
	outside, err := listNetworkSettings(r.git("config", "--null", "--list").with("GIT_DIR=" + os.DevNull))
	if err != nil {
		return nil, err
	}
	last := map[string]string{}
	for _, s := range inside {
		last[s.key] = s.value
	}
	var own []setting
	for _, s := range inside {
		if i := slices.Index(outside, s); i >= 0 && addsToList(s.key) {
			outside = slices.Delete(outside, i, i+1) // Git would take it twice.
		} else if addsToList(s.key) || s.value == last[s.key] {
			own = append(own, s)
		}
	}
	return own, nil
}

func listNetworkSettings(list *command) (settings []setting, err error) {
	out, err := list.output()
	for _, item := range fields(out) {
		key, value, hasValue := strings.Cut(item, "\n")
		if !hasValue {
			value = "true"
		}
		if isNetworkKey(key) {
			settings = append(settings, setting{key, value})
		}
	}
	return settings, err
}

func isNetworkKey(key string) bool {
	section, _, _ := strings.Cut(key, ".")
	return slices.Contains([]string{"url", "http", "credential", "ssh", "protocol"}, section) ||
		slices.Contains([]string{"core.sshcommand", "core.gitproxy", "core.askpass"}, key)
}

// addsToList reports whether git keeps every value of a key, and not only the last.
func addsToList(key string) bool {
	name := key[strings.LastIndexByte(key, '.')+1:]
	return slices.Contains([]string{"insteadof", "pushinsteadof", "extraheader", "helper", "gitproxy", "curloptresolve"}, name)
}
