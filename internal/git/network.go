package git

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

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
	switch downstream := rm.access.Downstream; {
	case rm.access.Unattended:
		c.set("credential.helper", "").set("http.followRedirects", "false").set("http.lowSpeedLimit", "1").set("http.lowSpeedTime", "30").
			with("GIT_ALLOW_PROTOCOL=http:https", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=")
	case downstream != nil:
		settings, err := rm.borrowed()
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
	return rm.access.Terminal.run(c)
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
