package service

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/service/trust"
	"github.com/driftgate/driftgate/internal/text/quote"
	"github.com/driftgate/driftgate/internal/tomlfile"
)

type forgeTable struct {
	Kind                  string   `toml:"kind"`
	URL                   string   `toml:"url"`
	TokenEnv              string   `toml:"token_env"`
	AppID                 int64    `toml:"app_id"`
	AppInstallationID     int64    `toml:"app_installation_id"`
	AppKeyEnv             string   `toml:"app_key_env"`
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
	Trust trust.Policy
}

func (c *Config) addAccount(table *forgeTable, at tomlfile.Place, env Environment) error {
	site, err := trust.Canonical(table.URL)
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
	policy := trust.Policy{Site: site, Foreign: table.AllowUpstreams, Private: table.AllowPrivateUpstreams}
	c.Accounts = append(c.Accounts, Account{Forge: client, Repos: table.Repos, Trust: policy})
	return nil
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

// answersIn gives each account a folder of its own, since the same request has another answer for each.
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
