package web_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/driftgate/driftgate/internal/service/web"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "CHROMIUM", "chromium", "chromium-browser", "google-chrome")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.DisableGPU, chromedp.NoFirstRun)
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestDashboardInChromium(t *testing.T) {
	server := httptest.NewServer(web.Handler(backend("pages")))
	t.Cleanup(server.Close)
	tab := startBrowser(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	expect := func(expression, want string) {
		t.Helper()
		got, err := chromedp.Run(tab, chromedp.Evaluate[string]("String("+expression+")"))
		if must(err); got != want {
			t.Errorf("%s is %q, want %q", expression, got, want)
		}
	}
	texts := func(selector string) string {
		return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((node) => node.innerText.replace(/\s+/g, " "))`, selector)
	}
	colour := func(repo string) string {
		return fmt.Sprintf(`getComputedStyle(document.querySelector('[data-repo=%q] .verdict')).backgroundColor`, repo)
	}
	// DRIFTGATE_SCREENSHOTS names a folder for pictures to look at.
	resize := func(width, height int64, picture string) {
		must(chromedp.Do(tab, chromedp.EmulateViewport(width, height)))
		expect("document.documentElement.scrollWidth <= innerWidth", "true")
		if folder := os.Getenv("DRIFTGATE_SCREENSHOTS"); folder != "" {
			content, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
			must(err)
			must(os.WriteFile(filepath.Join(folder, picture), content, 0o600))
		}
	}

	must(chromedp.Do(tab, chromedp.Navigate(strings.Replace(server.URL, "//", "//anyone:pages@", 1))))
	resize(400, 1300, "dashboard-narrow.png")
	resize(1200, 680, "dashboard.png")
	expect(texts("tbody b"), "acme/broken,acme/old,acme/app,acme/new,acme/fresh,acme/plain")
	expect(texts("#tally span"), "1 NOT_RUN,1 STALE,1 FAIL,1 PENDING,1 PASS,1 SKIPPED")
	expect(texts(`[data-repo="acme/app"] tr:first-child td:nth-child(n+3)`), "FAIL,3 files 2 commits, for 9 days,#12 draft it needs a person,1 min ago")
	expect(`document.querySelector(".pull").href`, site+"/acme/app/pulls/12")
	expect(colour("acme/fresh"), "rgb(22, 121, 79)")
	expect(colour("acme/old"), "rgb(150, 96, 10)")
	expect(texts(".detail"), "driftgate.toml:3: unknown key "+markup)
	expect("document.images.length", "0")

	_, err := chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS(`[data-repo="acme/app"] .report`)))
	must(err)
	expect(texts("#verdict, header p"), "NOT_RUN,cannot reach core of acme/app")
}
