package service

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/connect"
	"github.com/driftgate/driftgate/internal/service/trust"
	"github.com/driftgate/driftgate/internal/service/web"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

type configFile struct {
	Listen        string       `toml:"listen"`
	Interval      string       `toml:"interval"`
	Timeout       string       `toml:"timeout"`
	Workers       *int         `toml:"workers"`
	Cache         string       `toml:"cache"`
	PagesTokenEnv string       `toml:"pages_token_env"`
	Forges        []forgeTable `toml:"forge"`
}

type forgeTable struct {
	Kind                  string   `toml:"kind"`
	URL                   string   `toml:"url"`
	TokenEnv              string   `toml:"token_env"`
	WebhookSecretEnv      string   `toml:"webhook_secret_env"`
	Repos                 []string `toml:"repos"`
	AllowUpstreams        []string `toml:"allow_upstreams"`
	AllowPrivateUpstreams []string `toml:"allow_private_upstreams"`
}

// Config is the operator's file, checked, with its defaults and its secrets.
type Config struct {
	Listen     string
	Interval   time.Duration
	Timeout    time.Duration // For one visit to one repository.
	Workers    int
	Cache      string
	PagesToken string
	Accounts   []Account
	// SecretVariables names the environment variables that hold secrets.
	SecretVariables []string
}

// Account is one [[forge]] table.
type Account struct {
	Forge forge.Forge
	Token string
	Repos []string
	Trust trust.Policy
}

// Environment is what a config depends on beside its file.
type Environment struct {
	Getenv  func(name string) string
	Serving bool // Without a server, its secrets need not be set.
}

// ReadConfig reads the file at path. Errors name the file and the line.
func ReadConfig(path string, env Environment) (*Config, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the service's config: %w", err)
	}
	file, top, err := tomlfile.Decode[configFile](quote.Path(path), content)
	if err != nil {
		return nil, err
	}
	config := &Config{Listen: cmp.Or(file.Listen, "127.0.0.1:8080"), Workers: *cmp.Or(file.Workers, new(8))}
	if config.Interval, err = duration(top, "interval", cmp.Or(file.Interval, "10m")); err != nil {
		return nil, err
	}
	if config.Timeout, err = duration(top, "timeout", cmp.Or(file.Timeout, "10m")); err != nil {
		return nil, err
	}
	if config.Workers < 1 {
		return nil, top.Key("workers").Errorf("workers must be 1 or more")
	}
	if config.Cache, err = cacheFolder(file.Cache, filepath.Dir(path)); err != nil {
		return nil, top.Key("cache").Errorf("%w; set cache to a folder", err)
	}
	if err := config.readServer(file, top, env); err != nil {
		return nil, err
	}
	if len(file.Forges) == 0 {
		return nil, top.Errorf("no [[forge]] table; add one with kind, url, token_env and repos")
	}
	for i := range file.Forges {
		if err := config.addAccount(&file.Forges[i], top.Item("forge", i), env); err != nil {
			return nil, err
		}
	}
	return config, nil
}

func duration(top tomlfile.Place, key, text string) (time.Duration, error) {
	length, err := time.ParseDuration(text)
	if err != nil || length <= 0 {
		return 0, top.Key(key).Errorf(`%s is %s; give a length of time such as "10m" or "1h"`, key, quote.Always(text))
	}
	return length, nil
}

func cacheFolder(written, configFolder string) (string, error) {
	switch {
	case written == "":
		base, err := os.UserCacheDir()
		return filepath.Join(base, "driftgate", "service"), err
	case filepath.IsAbs(written):
		return written, nil
	}
	return filepath.Abs(filepath.Join(configFolder, written))
}

func (c *Config) readServer(file *configFile, top tomlfile.Place, env Environment) error {
	host, port, err := net.SplitHostPort(c.Listen)
	if _, portErr := strconv.ParseUint(port, 10, 16); errors.Join(err, portErr) != nil {
		return top.Key("listen").Errorf(`listen is %s; give an address and a port, such as "127.0.0.1:8080"`, quote.Always(c.Listen))
	}
	if c.PagesToken, err = c.secret(top, "pages_token_env", file.PagesTokenEnv, env, env.Serving); err != nil {
		return err
	}
	if env.Serving && c.PagesToken == "" && !web.IsLoopback(host) {
		return top.Key("listen").Errorf("beyond loopback, the pages need a token; set pages_token_env to the name of a variable that holds one")
	}
	return nil
}

// secret repeats a variable's name only if it looks like one, in case it is the secret itself.
func (c *Config) secret(table tomlfile.Place, key, variable string, env Environment, needed bool) (string, error) {
	if variable == "" {
		return "", nil
	}
	c.SecretVariables = append(c.SecretVariables, variable)
	value := strings.TrimSpace(env.Getenv(variable))
	if value != "" || !needed {
		return value, nil
	}
	if strings.Trim(variable, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" {
		return "", table.Key(key).Errorf("%s names %s, which is empty or not set; export it", key, variable)
	}
	return "", table.Key(key).Errorf("%s names a variable that is empty or not set; give the variable's name here, and export the secret in it", key)
}

func (c *Config) addAccount(table *forgeTable, at tomlfile.Place, env Environment) error {
	site, err := trust.Canonical(table.URL)
	switch {
	case err != nil:
		return at.Key("url").Errorf("url must look like https://git.example.com: %w", err)
	case table.TokenEnv == "":
		return at.Key("token_env").Errorf("token_env is missing; name the environment variable that holds the forge's token")
	}
	if err := table.checkGlobs(at); err != nil {
		return err
	}
	settings := forge.Config{Kind: forge.Kind(table.Kind), URL: site}
	if table.Kind == "forgejo" {
		settings.Kind = forge.Gitea
	}
	if settings.Token, err = c.secret(at, "token_env", table.TokenEnv, env, true); err != nil {
		return err
	}
	if settings.WebhookSecret, err = c.secret(at, "webhook_secret_env", table.WebhookSecretEnv, env, env.Serving); err != nil {
		return err
	}
	client, err := connect.New(settings)
	if err != nil {
		return at.Errorf("%w", err)
	}
	policy := trust.Policy{Site: site, Foreign: table.AllowUpstreams, Private: table.AllowPrivateUpstreams}
	c.Accounts = append(c.Accounts, Account{Forge: client, Token: settings.Token, Repos: table.Repos, Trust: policy})
	return nil
}

func (t *forgeTable) checkGlobs(at tomlfile.Place) error {
	if len(t.Repos) == 0 {
		return at.Key("repos").Errorf(`repos is empty; list what to watch, such as ["acme/app", "acme/lib-*"]`)
	}
	for _, list := range []struct {
		key   string
		globs []string
		check func(string) error
	}{
		{"repos", t.Repos, forge.CheckPattern},
		{"allow_upstreams", t.AllowUpstreams, trust.CheckGlob},
		{"allow_private_upstreams", t.AllowPrivateUpstreams, forge.CheckPattern},
	} {
		for _, glob := range list.globs {
			if err := list.check(glob); err != nil {
				return at.Key(list.key).Errorf("%s holds %s: %w", list.key, quote.Always(glob), err)
			}
		}
	}
	return nil
}
