package gate_test

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

const mostPerHost = 8

// crowd serves one repository under any name but "gone". It answers nobody until mostPerHost ask at once.
type crowd struct {
	backend http.Handler
	full    chan struct{}

	mutex     sync.Mutex
	now, most int
}

func (c *crowd) count(change int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.now += change; c.now > c.most {
		if c.most = c.now; c.most == mostPerHost {
			close(c.full)
		}
	}
}

func (c *crowd) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.count(1)
	select {
	case <-c.full:
	case <-time.After(30 * time.Second):
	}
	c.count(-1)
	name, rest, _ := strings.Cut(r.URL.Path[1:], "/")
	if r.URL.Path = "/.git/" + rest; name == "gone" {
		http.NotFound(w, r)
		return
	}
	c.backend.ServeHTTP(w, r)
}

func TestUpstreamsAreAskedSideBySideAndReportedInOrder(t *testing.T) {
	t.Setenv("no_proxy", "*")
	up, down := gittest.New(t), gittest.New(t)
	up.Git("config", "uploadpack.allowFilter", "true")
	pin := up.Commit(gittest.Files{"a": "a\n"})
	asked := &crowd{full: make(chan struct{}), backend: &cgi.Handler{
		Path: testenv.Program(t, "GIT", "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + up.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	}}
	server := httptest.NewServer(asked)
	defer server.Close()

	files, blob := gittest.Files{}, up.Blob("a")
	var names []string
	var want []gate.Verdict
	for i, repository := range strings.Fields("a b gone c a d e f b g gone h i j") {
		name, verdict, ours := fmt.Sprint("u", i), gate.Pass, "a\n"
		if repository == "gone" {
			verdict = gate.NotRun
		} else if i%3 == 1 {
			verdict, ours = gate.Fail, "ours\n"
		}
		names, want = append(names, name), append(want, verdict)
		files[name+"/a"] = ours
		files[name+".tsv"] = fmt.Sprintf("# driftgate-baseline: 1\n# upstream-commit: %s\n%s/a\t%s\n", pin, name, blob)
		files["driftgate.toml"] += fmt.Sprintf("[[upstream]]\nname = %q\nurl = '%s/%s'\nbaseline = '%[1]s.tsv'\n[[upstream.map]]\nto = %[1]q\n[[upstream.format]]\npaths = ['idle']\nrun = ['cat']\n", name, server.URL, repository)
	}
	down.Commit(files)

	var log, meters strings.Builder
	ctx := zerolog.New(&log).Level(zerolog.WarnLevel).WithContext(t.Context())
	options := gate.Options{Dir: down.Dir, CacheDir: t.TempDir(), Progress: &meters}
	result, _ := gate.Check(ctx, options)
	for i, u := range result.Upstreams {
		if u.Name != names[i] || u.Verdict != want[i] {
			t.Errorf("%s: got %s of %s (%v), want %s", names[i], u.Verdict, u.Name, u.Err, want[i])
		}
	}
	if warned := regexp.MustCompile(`u\d+`).FindAllString(log.String(), -1); !slices.Equal(warned, names) {
		t.Errorf("warned of %q", warned)
	}
	if _, _, err := gate.Open(ctx, options); err == nil || !strings.HasPrefix(err.Error(), "u2: ") {
		t.Errorf("opening them all: %v", err)
	}
	if server.Close(); asked.most != mostPerHost {
		t.Errorf("%d asked at once", asked.most)
	}
}
