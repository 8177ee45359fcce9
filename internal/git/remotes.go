package git

import "strings"

// RemoteURLs returns the addresses of a clone's remotes, as its config spells them.
func (r *Repo) RemoteURLs() (urls []string) {
	out, _ := r.git("config", "--local", "--get-regexp", `^remote\..*\.url$`).output() // It fails where there is none.
	for line := range strings.Lines(out) {
		if _, url, found := strings.Cut(strings.TrimSpace(line), " "); found {
			urls = append(urls, url)
		}
	}
	return urls
}
