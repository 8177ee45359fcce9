package service

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/git"
	"github.com/driftgate/driftgate/internal/osv"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/service/visit"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

type configFile struct {
	Listen        string       `toml:"listen"`
	Interval      string       `toml:"interval"`
	Timeout       string       `toml:"timeout"`
	Workers       *int         `toml:"workers"`
	Cache         string       `toml:"cache"`
	CacheLimit    string       `toml:"cache_limit"`
	PagesTokenEnv string       `toml:"pages_token_env"`
	DashboardURL  string       `toml:"dashboard_url"`
	OSV           []string     `toml:"osv"`
	OSVAPI        string       `toml:"osv_api"`
	Forges        []forgeTable `toml:"forge"`
}

// Config is the operator's file, checked, with its defaults and its secrets.
type Config struct {
	Listen     string
	Interval   time.Duration
	Timeout    time.Duration // For one visit to one repository.
	Workers    int
	Cache      string
	CacheLimit int64 // In bytes.
	PagesToken string
	Dashboard  string            // Where people reach the pages; "" if it is not known.
	Advisories *visit.Advisories // Nil if nothing is audited.
	Accounts   []Account
	// SecretVariables names the environment variables that hold secrets.
	SecretVariables []string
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
	if err := config.readCache(file, top, filepath.Dir(path)); err != nil {
		return nil, err
	}
	if err := config.readAdvisories(file, top, filepath.Dir(path)); err != nil {
		return nil, err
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

func (c *Config) readCache(file *configFile, top tomlfile.Place, configDir string) (err error) {
	switch {
	case file.Cache == "":
		c.Cache, err = os.UserCacheDir()
		c.Cache = filepath.Join(c.Cache, "driftgate", "service")
	case filepath.IsAbs(file.Cache):
		c.Cache = file.Cache
	default:
		c.Cache, err = filepath.Abs(filepath.Join(configDir, file.Cache))
	}
	if err != nil {
		return top.Key("cache").Errorf("%w; set cache to a folder", err)
	}
	limit := cmp.Or(file.CacheLimit, "10GB")
	// The library reads "GB" and "GiB" alike, so it is told which is meant.
	parse := units.FromHumanSize
	if strings.ContainsAny(limit, "iI") {
		parse = units.RAMInBytes
	}
	c.CacheLimit, err = parse(limit)
	if err != nil || c.CacheLimit <= 0 {
		return top.Key("cache_limit").Errorf(`cache_limit is %s; give a size such as "500MB" or "20GiB"`, quote.Always(limit))
	}
	return nil
}

// readAdvisories does not look for the files: a job that downloads them may not have run yet.
func (c *Config) readAdvisories(file *configFile, top tomlfile.Place, configDir string) error {
	switch {
	case len(file.OSV) > 0 && file.OSVAPI != "":
		return top.Key("osv_api").Errorf("osv and osv_api are both set; keep one of them")
	case slices.Contains(file.OSV, ""):
		return top.Key("osv").Errorf("osv holds an empty path; name a file, a folder or a zip archive of OSV records")
	case len(file.OSV) > 0:
		c.Advisories = &visit.Advisories{Databases: file.OSV, Dir: configDir}
	case file.OSVAPI != "":
		address, err := visit.CanonicalURL(file.OSVAPI)
		if err != nil {
			return top.Key("osv_api").Errorf("osv_api must look like %s: %w", osv.PublicAPI, err)
		}
		c.Advisories = &visit.Advisories{API: osv.NewClient(address)}
	}
	return nil
}

func (c *Config) readServer(file *configFile, top tomlfile.Place, env Environment) error {
	host, port, err := net.SplitHostPort(c.Listen)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return top.Key("listen").Errorf(`listen is %s; give an address and a port, such as "127.0.0.1:8080"`, quote.Always(c.Listen))
	}
	if file.DashboardURL != "" {
		if c.Dashboard, err = visit.CanonicalURL(file.DashboardURL); err != nil {
			return top.Key("dashboard_url").Errorf("dashboard_url must look like https://driftgate.example.com: %w", err)
		}
	}
	if c.PagesToken, err = c.secret(top, "pages_token_env", file.PagesTokenEnv, env, env.Serving); err != nil {
		return err
	}
	if env.Serving && c.PagesToken == "" && !board.IsLoopback(host) {
		return top.Key("listen").Errorf("beyond loopback, the pages need a token; set pages_token_env to the name of a variable that holds one")
	}
	return nil
}

// secret reads the environment variable that a key names, and adds it to SecretVariables.
// An error quotes the name only if it looks like one, in case the secret itself was put there.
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

type forgeTable struct {
	Kind                  string   `toml:"kind"`
	URL                   string   `toml:"url"`
	TokenEnv              string   `toml:"token_env"`
	AppID                 int64    `toml:"app_id"`
	AppInstallationID     int64    `toml:"app_installation_id"`
	AppKeyEnv             string   `toml:"app_key_env"`
	SigningKeyEnv         string   `toml:"signing_key_env"`
	CommitEmail           string   `toml:"commit_email"`
	Pace                  *bool    `toml:"pace"`
	WebhookSecretEnv      string   `toml:"webhook_secret_env"`
	Repos                 []string `toml:"repos"`
	AllowUpstreams        []string `toml:"allow_upstreams"`
	AllowPrivateUpstreams []string `toml:"allow_private_upstreams"`
}

// Account is one [[forge]] table.
type Account struct {
	Forge forge.Forge
	Repos []string
	Trust visit.Trust

	Kind        forge.Kind
	Signer      *visit.Signer // Nil if commits are not signed.
	CommitEmail string
}

func (c *Config) addAccount(table *forgeTable, at tomlfile.Place, env Environment) error {
	site, err := visit.CanonicalURL(table.URL)
	if err != nil {
		return at.Key("url").Errorf("url must look like https://git.example.com: %w", err)
	}
	if err := table.checkSignIn(at); err != nil {
		return err
	}
	if err := table.checkGlobs(at); err != nil {
		return err
	}
	settings := forge.Config{Kind: forge.Kind(table.Kind), URL: site, Answers: table.answersIn(c.Cache), Unpaced: table.Pace != nil && !*table.Pace}
	if table.Kind == "forgejo" {
		settings.Kind = forge.Gitea
	}
	if settings.Token, err = c.secret(at, "token_env", table.TokenEnv, env, true); err != nil {
		return err
	}
	if table.isApp() {
		settings.App = &forge.App{ID: table.AppID, Installation: table.AppInstallationID}
		if settings.App.Key, err = c.secret(at, "app_key_env", table.AppKeyEnv, env, true); err != nil {
			return err
		}
	}
	if settings.WebhookSecret, err = c.secret(at, "webhook_secret_env", table.WebhookSecretEnv, env, env.Serving); err != nil {
		return err
	}
	client, err := forge.New(settings)
	if err != nil {
		return at.Errorf("%w", err)
	}
	trust := visit.Trust{Site: site, Foreign: table.AllowUpstreams, Private: table.AllowPrivateUpstreams}
	signer, err := c.signer(table, at, env)
	if err != nil {
		return err
	}
	c.Accounts = append(c.Accounts, Account{Forge: client, Repos: table.Repos, Trust: trust, Kind: settings.Kind, Signer: signer, CommitEmail: table.CommitEmail})
	return nil
}

func (c *Config) signer(table *forgeTable, at tomlfile.Place, env Environment) (*visit.Signer, error) {
	key, err := c.secret(at, "signing_key_env", table.SigningKeyEnv, env, true)
	if key == "" {
		return nil, err
	}
	if table.isApp() && table.CommitEmail == "" {
		return nil, at.Key("signing_key_env").Errorf("an App can have no signing key; set commit_email to the address of the account that has this one")
	}
	signer, err := visit.NewSigner(key)
	if err != nil {
		return nil, at.Key("signing_key_env").Errorf("signing_key_env: %w", err)
	}
	return signer, nil
}

func (t *forgeTable) isApp() bool {
	return t.AppID != 0 || t.AppInstallationID != 0 || t.AppKeyEnv != ""
}

func (t *forgeTable) checkSignIn(at tomlfile.Place) error {
	switch {
	case !t.isApp() && t.TokenEnv == "":
		return at.Key("token_env").Errorf("token_env is missing; name the environment variable that holds the forge's token")
	case !t.isApp():
		return nil
	case t.TokenEnv != "":
		return at.Key("token_env").Errorf("token_env and an App are both set; keep one of them")
	case t.AppID <= 0:
		return at.Key("app_id").Errorf("app_id is missing; it is the App ID on the App's settings page")
	case t.AppInstallationID <= 0:
		return at.Key("app_installation_id").Errorf("app_installation_id is missing; it ends the URL of the installation's settings page")
	case t.AppKeyEnv == "":
		return at.Key("app_key_env").Errorf("app_key_env is missing; name the environment variable that holds the App's private key")
	}
	return nil
}

const answersPrefix = "answers-"

// answersIn gives each account a directory of its own, since the same request has another answer for each.
func (t *forgeTable) answersIn(cache string) string {
	sum := sha256.Sum256(fmt.Append(nil, t.URL, " ", t.TokenEnv, " ", t.AppInstallationID))
	return filepath.Join(cache, fmt.Sprintf("%s%x", answersPrefix, sum[:8]))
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
		{"allow_upstreams", t.AllowUpstreams, visit.CheckURLGlob},
		{"allow_private_upstreams", t.AllowPrivateUpstreams, forge.CheckPattern},
	} {
		for _, glob := range list.globs {
			if err := list.check(glob); err != nil {
				return at.Key(list.key).Errorf("%s holds %s: %w", list.key, quote.Always(git.Redact(glob)), err)
			}
		}
	}
	return nil
}
