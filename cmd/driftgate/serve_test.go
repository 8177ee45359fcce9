package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServeExitCodes(t *testing.T) {
	const variable, token = "DRIFTGATE_TEST_TOKEN", "the-forge-token"
	forge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/archived") {
			fmt.Fprint(w, `{"full_name": "acme/archived", "archived": true}`)
			return
		}
		http.Error(w, "no access for "+r.Header.Get("Authorization"), http.StatusForbidden)
	}))
	defer forge.Close()
	for _, c := range []struct {
		repo, flags string
		code        int
		says        string
	}{
		{"acme/archived", "--once", exitPass, "SKIPPED"},
		{"acme/refused", "--once", exitFail, "403 Forbidden"},
		{"acme", "--once", exitNotRun, "serve.toml:6: repos holds"},
		{"acme/archived", "--once --shard 3/2", exitNotRun, "from 0 to N-1"},
	} {
		t.Setenv(variable, token)
		folder := t.TempDir()
		config := fmt.Sprintf("cache = 'cache'\n[[forge]]\nkind = 'gitea'\nurl = %q\ntoken_env = %q\nrepos = [%q]\n", forge.URL, variable, c.repo)
		if err := os.WriteFile(filepath.Join(folder, "serve.toml"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		var output strings.Builder
		code := run(t.Context(), append([]string{"-C", folder, "serve", "--config", "serve.toml"}, strings.Fields(c.flags)...), &output, &output)
		if code != c.code || !strings.Contains(output.String(), c.says) || strings.Contains(output.String(), token) {
			t.Errorf("%+v: exit %d, and: %s", c, code, &output)
		}
		if code != exitNotRun && os.Getenv(variable) != "" {
			t.Errorf("%+v: git would inherit the token", c)
		}
	}
}
