package service_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/service"
)

const validForge = `[[forge]]
kind = "forgejo"
url = "https://git.example.com/"
token_env = "TOKEN"
repos = ["acme/*"]
`

func readConfig(t *testing.T, text string, serving bool) (*service.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "serve.toml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return service.ReadConfig(path, service.Environment{Serving: serving, Getenv: func(name string) string { return map[string]string{"TOKEN": "t0ken"}[name] }})
}

func TestConfigDefaults(t *testing.T) {
	config, err := readConfig(t, "cache = 'cache'\n"+validForge, true)
	must(t, err)
	same(t, "defaults", fmt.Sprintln(config.Listen, config.Interval, config.Timeout, config.Workers, config.Accounts[0].Trust.Site),
		"127.0.0.1:8080 10m0s 10m0s 8 https://git.example.com\n")
}

func TestCacheLimitKnowsBothKindsOfUnit(t *testing.T) {
	for keys, want := range map[string]int64{"": 10e9, "cache_limit = '1.5 GB'": 1.5e9, "cache_limit = '2GiB'": 2 << 30} {
		config, err := readConfig(t, "cache = 'cache'\n"+keys+"\n"+validForge, true)
		must(t, err)
		same(t, keys, config.CacheLimit, want)
	}
}

func TestOneCycleNeedsNoSecretsOfTheServer(t *testing.T) {
	config, err := readConfig(t, "cache = 'cache'\nlisten = ':8080'\npages_token_env = 'PAGES'\n"+validForge+"webhook_secret_env = 'HOOK'\n", false)
	must(t, err)
	same(t, "variables to hide from git", fmt.Sprint(config.SecretVariables), "[PAGES TOKEN HOOK]")
}

func TestConfigErrorsNameTheLine(t *testing.T) {
	edited := func(old, with string) string { return strings.Replace(validForge, old, with, 1) }
	asApp := func(kind string) string {
		return strings.Replace(edited("token_env", "app_id = 1\napp_installation_id = 2\napp_key_env"), "forgejo", kind, 1)
	}
	for text, want := range map[string]string{
		"":                                                                    ":1: no [[forge]]",
		"intervall = '1m'\n" + validForge:                                     `:2: unknown key "intervall"`,
		"interval = '0s'\n" + validForge:                                      ":2: interval is",
		"workers = 0\n" + validForge:                                          ":2: workers must be",
		"cache_limit = 'much'\n" + validForge:                                 ":2: cache_limit is",
		"osv = ['a']\nosv_api = 'b'\n" + validForge:                           ":3: osv and osv_api are both set",
		"osv_api = 'api.osv.dev'\n" + validForge:                              ":2: osv_api must look like",
		validForge + "app_id = 1":                                             ":5: token_env and an App are both set",
		edited(`token_env = "TOKEN"`, "app_id = 1"):                           ":2: app_installation_id is missing",
		asApp("forgejo"):                                                      ":2: only GitHub has Apps",
		asApp("github"):                                                       ":2: the App's key is no RSA private key",
		"listen = '8080'\n" + validForge:                                      ":2: listen is",
		"listen = ':8080'\n" + validForge:                                     ":2: beyond loopback",
		"listen = '0.0.0.0:8080'\n" + validForge:                              ":2: beyond loopback",
		"pages_token_env = 'NONE'\n" + validForge:                             ":2: pages_token_env names NONE",
		edited("forgejo", "svn"):                                              ":2: unknown forge kind",
		edited("https://", "https://me:hunter2@"):                             ":4: url must look like",
		edited("TOKEN", "hunter2"):                                            ":5: token_env names a variable that is empty",
		edited(`"acme/*"`, ""):                                                ":6: repos is empty",
		edited("acme/*", "*/app"):                                             `:6: repos holds "*/app"`,
		validForge + "webhook_secret_env = 'NONE'":                            ":7: webhook_secret_env names NONE",
		validForge + "allow_upstreams = ['https://**/example.org']":           ":7: allow_upstreams holds",
		validForge + "allow_upstreams = ['https://me:hunter2@example.org/[']": ":7: allow_upstreams holds",
		validForge + "signing_key_env = 'TOKEN'":                              ":7: signing_key_env: it is no SSH private key",
		"dashboard_url = 'https://me:hunter2@example.org'\n" + validForge:     ":2: dashboard_url must look like",
	} {
		_, err := readConfig(t, "cache = 'cache'\n"+text, true)
		if err == nil || !strings.Contains(err.Error(), "serve.toml"+want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
