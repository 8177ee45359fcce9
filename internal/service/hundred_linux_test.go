package service_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

const fleetSize = 100

// hundred is a Gitea with many copies of one downstream, and the real binary to serve them.
type hundred struct {
	*testing.B
	gitea          *forgetest.Gitea
	forge          *wire
	up             *gittest.Repo
	binary, folder string
}

// BenchmarkHundredRepositories takes about ten minutes, so give it -benchtime=1x -timeout=1h.
// It fails on a wrong count, and only reports times and sizes.
func BenchmarkHundredRepositories(b *testing.B) {
	h := newHundred(b)
	h.timed("cold-s", h.once)
	h.idle("idle-s")

	h.changeUpstream(cleanFix())
	h.timed("sync-s", h.once)
	h.expectPulls(1)
	b.ReportMetric(float64(h.forge.count("FETCH", "/bot/up.git")), "upstream-fetches")
	h.idle("idle-with-pulls-s")
	h.watchMemory(20)

	h.withdrawAndChange(files{"src/a.c": "for the shards\n"})
	h.timed("sync-two-shards-s", func() {
		first, second := h.start("first", "--once", "--shard=0/2"), h.start("second", "--once", "--shard=1/2")
		must(b, first.Wait())
		must(b, second.Wait())
	})
	h.expectPulls(2)

	h.withdrawAndChange(files{"src/a.c": "for the restart\n"})
	h.forge.reset()
	interrupted := h.start("all", "--once")
	forgetest.WaitFor(b, "the middle of the cycle", func() bool { return h.forge.count("POST", "/pulls") >= fleetSize/5 })
	h.gitea.Restart(b)
	b.Logf("the cycle with the restart ended with: %v", interrupted.Wait())
	h.once()
	h.expectPulls(3)
}

func newHundred(b *testing.B) *hundred {
	b.Helper()
	h := &hundred{B: b, gitea: forgetest.StartGitea(b), folder: b.TempDir()}
	h.forge, h.binary = newWire(b, proxyTo(b, h.gitea.URL)), filepath.Join(h.folder, "driftgate")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", h.binary, "../../cmd/driftgate").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	up, down := gittest.Pair(b)
	down.Commit(files{"driftgate.toml": strings.Replace(down.Read("driftgate.toml"), up.Dir, h.forge.URL+"/bot/up.git", 1)})
	h.up = up
	h.changeUpstream(nil)
	for i := range fleetSize {
		down.Git("push", "--quiet", h.gitea.Remote(fmt.Sprint("bot/down-", i)), "main")
	}
	return h
}

func (h *hundred) changeUpstream(change files) {
	h.up.Commit(change)
	h.up.Git("push", "--quiet", h.gitea.Remote("bot/up"), "main")
}

func (h *hundred) withdrawAndChange(change files) {
	h.changeUpstream(files{"src/a.c": gittest.Source("a", nil), "src/p.c": gittest.Source("p", nil)})
	h.once()
	h.changeUpstream(change)
}

// start runs the service with the cache of that name, and its log in a file beside it.
func (h *hundred) start(cache string, flags ...string) *exec.Cmd {
	config := filepath.Join(h.folder, cache+".toml")
	must(h, os.WriteFile(config, fmt.Appendf(nil, "listen = '127.0.0.1:0'\ninterval = '1s'\ncache = %q\n"+
		"[[forge]]\nkind = 'gitea'\nurl = %q\ntoken_env = 'TOKEN'\nrepos = ['bot/down-*']\n", cache, h.forge.URL), 0o600))
	log, err := os.Create(filepath.Join(h.folder, cache+".log"))
	must(h, err)
	defer log.Close()
	command := exec.CommandContext(h.Context(), h.binary, append([]string{"serve", "--config", config}, flags...)...)
	command.Env, command.Stderr = append(os.Environ(), "TOKEN="+h.gitea.Token), log
	must(h, command.Start())
	return command
}

func (h *hundred) read(path string) string {
	content, err := os.ReadFile(path)
	must(h, err)
	return string(content)
}

func (h *hundred) once() {
	h.forge.reset()
	if err := h.start("all", "--once").Wait(); err != nil {
		h.Fatalf("%v:\n%s", err, regexp.MustCompile(`(?m)^.* INF .*\n`).ReplaceAllString(h.read(filepath.Join(h.folder, "all.log")), ""))
	}
}

func (h *hundred) timed(unit string, work func()) {
	began := time.Now()
	work()
	h.ReportMetric(time.Since(began).Seconds(), unit)
	h.Logf("%s %.1f, load %s", unit, time.Since(began).Seconds(), strings.Fields(h.read("/proc/loadavg"))[0])
}

func (h *hundred) idle(unit string) {
	h.timed(unit, h.once)
	same(h, "fetches in an idle cycle", h.forge.count("FETCH"), 0)
	same(h, "writes in an idle cycle", h.forge.writes(), 0)
}

// expectPulls checks that every repository has had so many pull requests, of which the last is open and green.
func (h *hundred) expectPulls(ever int) {
	for i := range fleetSize {
		var pulls []struct {
			State string
			Head  struct{ SHA string }
		}
		var combined struct{ State string }
		repo := fmt.Sprint("repos/bot/down-", i)
		h.gitea.API(h, http.MethodGet, repo+"/pulls?state=all", nil, &pulls)
		var states []string
		for _, pull := range pulls {
			states = append(states, pull.State)
		}
		same(h, "pull requests of "+repo, strings.Join(states, " "), "open"+strings.Repeat(" closed", ever-1))
		h.gitea.API(h, http.MethodGet, repo+"/commits/"+pulls[0].Head.SHA+"/status", nil, &combined)
		same(h, "status in "+repo, combined.State, "success")
	}
}

// watchMemory reads the resident size of a running service, without its git processes, after each cycle.
func (h *hundred) watchMemory(cycles int) {
	server := h.start("all")
	var url string
	forgetest.WaitFor(h, "the service to listen", func() bool {
		url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(h.read(filepath.Join(h.folder, "all.log")))
		return url != ""
	})
	megabytes := func(field string) float64 {
		return h.number(h.read(fmt.Sprintf("/proc/%d/status", server.Process.Pid)), field+":") * 1024 / 1e6
	}
	var sizes []float64
	for cycle := 1; cycle <= cycles; cycle++ {
		forgetest.WaitFor(h, "a cycle", func() bool {
			return h.number(h.get(url+"/metrics"), `driftgate_runs_total{result="handled"}`) >= float64(cycle*fleetSize)
		})
		sizes = append(sizes, megabytes("VmRSS"))
	}
	h.Logf("resident MB after each cycle: %.1f", sizes)
	h.ReportMetric(megabytes("VmHWM"), "peak-MB")
	must(h, server.Process.Signal(syscall.SIGTERM))
	must(h, server.Wait())
}

func (h *hundred) get(url string) string {
	request, err := http.NewRequestWithContext(h.Context(), http.MethodGet, url, nil)
	must(h, err)
	response, err := http.DefaultClient.Do(request)
	must(h, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(h, err)
	return string(body)
}

func (h *hundred) number(text, after string) float64 {
	contains(h, text, after)
	_, rest, _ := strings.Cut(text, after)
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	must(h, err)
	return value
}
