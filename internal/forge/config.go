package forge

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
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
	App           *App   // signs in in place of Token, on GitHub
	WebhookSecret string // if empty, no delivery verifies
	Answers       string // a directory for GitHub's answers, which later requests only ask to confirm
	Unpaced       bool   // the GitHub has no secondary rate limits, as an Enterprise Server by default
}

// App is one installation of a GitHub App.
type App struct {
	ID, Installation int64
	Key              string // private, in PEM
}

// New checks the config and returns its forge. It makes no request.
func New(config Config) (Forge, error) {
	return newWithTiming(config, realTiming())
}

func newWithTiming(config Config, timing timing) (Forge, error) {
	site, err := parseSite(config.URL)
	if err != nil {
		return nil, err
	}
	account, err := signIn(config, site, timing)
	if err != nil {
		return nil, err
	}
	c := &client{account: account, webhookSecret: config.WebhookSecret, site: site.String()}
	switch config.Kind {
	case Gitea:
		c.dialect = giteaDialect
		c.driver = newGitea(site, account)
	case GitHub:
		c.dialect = githubDialect
		c.driver, err = newGitHub(site, account, config)
	case GitLab:
		c.dialect = gitlabDialect
		c.driver, err = newGitLab(site, account)
	default:
		err = fmt.Errorf("unknown forge kind %q: want gitea, github or gitlab", config.Kind)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func signIn(config Config, site *url.URL, timing timing) (*account, error) {
	switch {
	case config.App != nil && config.Kind != GitHub:
		return nil, errors.New("only GitHub has Apps; give this forge a token")
	case config.App != nil:
		return appAccount(site, config.App, timing)
	case config.Token == "":
		return nil, errors.New("the forge's token is empty")
	case strings.ContainsFunc(config.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the forge's token holds a space, a line break or another character that no token has")
	}
	return tokenAccount(config.Token, timing), nil
}

// parseSite never quotes the URL in an error, since it may hold a password.
func parseSite(raw string) (*url.URL, error) {
	site, err := url.Parse(strings.TrimRight(raw, "/"))
	switch {
	case err != nil || site.Hostname() == "" || !slices.Contains([]string{"https", "http"}, site.Scheme):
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
