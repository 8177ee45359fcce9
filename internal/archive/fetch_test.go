package archive

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// host answers /file with the login that it was sent.
func host(t *testing.T) (url string, downloads *atomic.Int32) {
	t.Helper()
	downloads = new(atomic.Int32)
	mux := http.NewServeMux()
	mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		if r.Header.Get("Accept-Encoding") != "identity" {
			t.Error("the server was left free to compress the file")
		}
		user, password, _ := r.BasicAuth()
		w.Header().Set("ETag", `"one"`)
		w.Header().Set("Content-Encoding", "gzip") // As some servers say of any .tar.gz.
		if r.Header.Get("If-None-Match") == `"one"` {
			w.WriteHeader(http.StatusNotModified)
		}
		fmt.Fprintf(w, "%s:%s", user, password)
	})
	mux.Handle("/moved", http.RedirectHandler("/file?token=secret", http.StatusFound))
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(code)
	})
	mux.HandleFunc("/promise/{length}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", r.PathValue("length"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, downloads
}

func TestADownloadThatIsCutShortSaysSo(t *testing.T) {
	t.Parallel()
	url, _ := host(t)
	f := Fetcher{Scratch: t.TempDir(), Admit: func(string) error { return nil }}
	if _, err := f.Get(t.Context(), url+"/promise/100", ""); err == nil || !strings.Contains(err.Error(), "cut short after 0 bytes") {
		t.Errorf("got %v", err)
	}
}

// fetcher has a .netrc of its own, with a login for one machine.
func fetcher(t *testing.T, machine string) *Fetcher {
	t.Helper()
	f := &Fetcher{Root: t.TempDir(), Scratch: t.TempDir()}
	t.Setenv("NETRC", filepath.Join(f.Root, "netrc"))
	if err := os.WriteFile(filepath.Join(f.Root, "netrc"), []byte("machine "+machine+" login me password word\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if left, err := os.ReadDir(f.Scratch); err != nil || len(left) > 0 {
			t.Errorf("downloads are left: %v, %v", left, err)
		}
	})
	return f
}

func get(t *testing.T, f *Fetcher, location string) (content, etag string) {
	t.Helper()
	file, err := f.Get(t.Context(), location, "")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	read, err := io.ReadAll(io.NewSectionReader(file, 0, file.Size))
	if err != nil || file.SHA256.String() != fmt.Sprintf("%x", sha256.Sum256(read)) {
		t.Errorf("%q has the hash %s: %v", read, file.SHA256, err)
	}
	return string(read), file.ETag
}

func TestADownloadIsAsServedAndNotRepeated(t *testing.T) {
	url, _ := host(t)
	f := fetcher(t, "127.0.0.1")
	content, etag := get(t, f, url+"/moved")
	if _, err := f.Get(t.Context(), url+"/moved", etag); content != "me:word" || !errors.Is(err, ErrUnchanged) {
		t.Errorf("got %q, and then %v", content, err)
	}
}

func TestALoginGoesOnlyToItsHostAndNeverFromAServer(t *testing.T) {
	url, _ := host(t)
	if content, _ := get(t, fetcher(t, "other.invalid"), url+"/file"); content != ":" {
		t.Errorf("sent another host's login, %q", content)
	}
	f := fetcher(t, "127.0.0.1")
	f.Admit = func(string) error { return nil }
	if content, _ := get(t, f, url+"/moved"); content != ":" {
		t.Errorf("sent %q", content)
	}
}

func TestAdmitJudgesTheLocationAndEachRedirect(t *testing.T) {
	url, downloads := host(t)
	f, refused := fetcher(t, "127.0.0.1"), errors.New("not allowed")
	f.Admit = func(location string) error {
		if location == url+"/file" || location == "netrc" {
			return refused
		}
		return nil
	}
	for _, location := range []string{url + "/file", url + "/moved", "netrc"} {
		if _, err := f.Get(t.Context(), location, ""); !errors.Is(err, refused) || strings.Contains(err.Error(), "secret") || downloads.Load() > 0 {
			t.Errorf("%s: got %v after %d downloads", location, err, downloads.Load())
		}
	}
}

// A Fetcher trusts only the system's certificates, so the test server's own client takes its rule for redirects.
func TestNoRedirectLeavesHTTPS(t *testing.T) {
	t.Parallel()
	url, downloads := host(t)
	secure := httptest.NewTLSServer(http.RedirectHandler(url+"/file", http.StatusFound))
	defer secure.Close()
	client := secure.Client()
	client.CheckRedirect = new(Fetcher).checkRedirect
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, secure.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := client.Do(request)
	if err == nil {
		response.Body.Close()
	}
	if err == nil || !strings.Contains(err.Error(), "from https to plain http") || downloads.Load() > 0 {
		t.Errorf("got %v after %d downloads", err, downloads.Load())
	}
}

func TestAFailedFetchSaysWhy(t *testing.T) {
	url, _ := host(t)
	f := fetcher(t, "127.0.0.1")
	for location, says := range map[string]string{
		url + "/status/404":                      ErrAbsent.Error(),
		url + "/status/403":                      ".netrc",
		url + "/status/500":                      "try again later",
		url + "/status/304":                      "304",
		url + "/loop":                            "more than 10 times",
		url + "/promise/9":                       "unexpected EOF",
		url + "/%zz":                             "not a valid URL",
		fmt.Sprint(url, "/promise/", MaxBytes+1): "past the limit",
		"missing.tar":                            ErrAbsent.Error(),
	} {
		if _, err := f.Get(t.Context(), location, ""); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", location, err, says)
		}
	}
}

func TestAPathIsReadAndKept(t *testing.T) {
	f := fetcher(t, "a")
	path := filepath.Join(f.Root, "netrc")
	for _, location := range []string{"netrc", "file://" + filepath.ToSlash(path), path} {
		if content, _ := get(t, f, location); !strings.HasPrefix(content, "machine a ") {
			t.Errorf("%s: got %q", location, content)
		}
	}
}

func TestWithoutAHomeTheCheckoutsNetrcIsNotRead(t *testing.T) {
	url, _ := host(t)
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".netrc", []byte("machine 127.0.0.1 login me password word\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"NETRC", "HOME", "USERPROFILE"} {
		t.Setenv(name, "")
	}
	if content, _ := get(t, &Fetcher{Scratch: t.TempDir()}, url+"/file"); content != ":" {
		t.Errorf("sent %q", content)
	}
}
