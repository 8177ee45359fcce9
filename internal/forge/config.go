package forge

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Kind names a forge's API.
type Kind string

// The kinds of forge. Forgejo is a Gitea.
const (
	Gitea  Kind = "gitea"
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// Config says where a forge is and how to sign in.
type Config struct {
	Kind          Kind
	URL           string // of the web pages, such as https://github.com or https://example.com/git
	Token         string
	WebhookSecret string // if empty, no delivery verifies
}

// New checks the config and returns its forge. It makes no request.
func New(config Config) (Forge, error) {
	return newClient(config, realTiming())
}

func newClient(config Config, timing timing) (Forge, error) {
	site, err := parseSite(config.URL)
	if err != nil {
		return nil, err
	}
	if config.Token == "" {
		return nil, errors.New("the forge's token is empty")
	}
	if strings.ContainsFunc(config.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the forge's token holds a space, a line break or another character that no token has")
	}
	c := &client{config: config, site: site.String()}
	api := site.JoinPath("api")
	switch config.Kind {
	case Gitea:
		c.dialect = giteaDialect()
		c.driver = newGiteaDriver(c.site, newHTTPClient(api, "token", config.Token, timing))
	case GitHub:
		endpoints := githubEndpointsOf(site)
		c.dialect = githubDialect()
		c.driver, err = newGitHubDriver(endpoints, newHTTPClient(endpoints.root, "Bearer", config.Token, timing))
	case GitLab:
		c.dialect = gitlabDialect()
		c.driver, err = newGitLabDriver(c.site, newHTTPClient(api, "Bearer", config.Token, timing))
	default:
		err = fmt.Errorf("unknown forge kind %q: want gitea, github or gitlab", config.Kind)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// parseSite never quotes the URL in an error, since it may hold a password.
func parseSite(raw string) (*url.URL, error) {
	site, err := url.Parse(strings.TrimRight(raw, "/"))
	switch {
	case err != nil || site.Hostname() == "" || (site.Scheme != "https" && site.Scheme != "http"):
		return nil, errors.New("the forge's URL must look like https://git.example.com")
	case site.User != nil || site.RawQuery != "" || site.ForceQuery || site.Fragment != "":
		return nil, errors.New("the forge's URL must have no user name, password, query or fragment")
	}
	site.Host = strings.ToLower(site.Host)
	if strings.Contains(site.Path, "/api/v") || site.Host == "api.github.com" {
		return nil, errors.New("the forge's URL must be that of its web pages, not of its API")
	}
	return site, nil
}
