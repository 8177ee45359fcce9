package board_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/testing/browser"
)

// tab is a browser's tab, whose methods fail the test.
type tab struct {
	*testing.T
	ctx context.Context //nolint:containedctx // It is the tab.
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) expect(expression, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if b.must(err); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b tab) click(selector string) {
	b.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	b.must(err)
}

// fits tries a phone and a desktop, in dark and in light. DRIFTGATE_SCREENSHOTS names a folder for pictures to look at.
func (b tab) fits(name string) {
	b.Helper()
	for _, look := range []struct {
		scheme, page  string
		width, height int64
	}{{"dark", "rgb(15, 18, 24)", 390, 1100}, {"dark", "rgb(15, 18, 24)", 1200, 900}, {"light", "rgb(244, 245, 248)", 390, 1100}, {"light", "rgb(244, 245, 248)", 1200, 900}} {
		b.must(chromedp.Do(b.ctx, chromedp.EmulateViewport(look.width, look.height)))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}})
		b.must(err)
		b.expect("getComputedStyle(document.body).backgroundColor", look.page)
		b.expect("document.documentElement.scrollWidth <= innerWidth", "true")
		b.expect(`getComputedStyle(document.querySelector("[data-label]"), "::before").content === '"Version"'`, strconv.FormatBool(look.width < 900))
		if folder := os.Getenv("DRIFTGATE_SCREENSHOTS"); folder != "" {
			content, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			b.must(err)
			b.must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%s-%d.png", name, look.scheme, look.width)), content, 0o600))
		}
	}
}

func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((node) => node.innerText.replace(/\s+/g, " "))`, selector)
}

func open(t *testing.T, backend board.Backend) tab {
	t.Helper()
	server := httptest.NewServer(board.Handler(backend))
	t.Cleanup(server.Close)
	b := tab{t, browser.Start(t)}
	b.must(chromedp.Do(b.ctx, chromedp.Navigate(strings.Replace(server.URL, "//", "//anyone:pages@", 1))))
	return b
}

func TestDashboardInChromium(t *testing.T) {
	colour := func(repo string) string {
		return fmt.Sprintf(`getComputedStyle(document.querySelector('[data-repo=%q] .verdict')).backgroundColor`, repo)
	}
	b := open(t, backend("pages"))
	b.fits("dashboard")
	b.expect(texts(".repository b"), "acme/broken,acme/old,acme/app,acme/new,acme/fresh,acme/plain")
	b.expect(texts("#tally .verdict"), "1 NOT_RUN,1 STALE,1 FAIL,1 PENDING,1 PASS,1 SKIPPED")
	b.expect(texts(`[data-repo="acme/app"] tr:nth-child(2) [data-label]`), "1.6.55,1.6.58 2 commits in 3 files since 2026-01-02,4 files,FAIL,#12 draft needs a decision")
	b.expect(`document.querySelector(".pull").href`, site+"/acme/app/pulls/12")
	b.expect(colour("acme/fresh"), "rgb(22, 121, 79)")
	b.expect(colour("acme/old"), "rgb(150, 96, 10)")
	b.expect(texts(".repository .error"), "driftgate.toml:3: unknown key "+markup)
	b.expect("document.images.length", "0")

	b.click(`[data-repo="acme/app"] .report`)
	b.expect(texts("#verdict, header p"), "NOT_RUN,cannot reach core of acme/app")
}

func TestAThousandRepositoriesInChromium(t *testing.T) {
	const rows = `document.querySelectorAll("[data-repo]").length`
	b := open(t, organisation(1000))
	b.fits("repositories")
	b.expect(rows, "1001")
	b.expect(texts("#tally .verdict")+"[0]", "10 with open advisories")
	b.expect(texts(".repository b")+".slice(9, 11)", "acme/app-900,acme/app-002")

	b.click(`.tab[href^="upstreams"]`)
	b.fits("upstreams")
	b.expect(texts("section:first-of-type > :not(table)"),
		"example.org/madler/zlib,1000 copies, 10 behind, 10 with open advisories, 20 not audited; the oldest is 1002 days old")
	b.expect(rows, "210")
	b.click(".more")
	b.expect(rows, "1000")

	b.expect(`document.querySelector("input").value = "CVE-2026-4242"`, "CVE-2026-4242")
	b.click("button")
	b.fits("advisory")
	b.expect(rows, "30")
	b.expect(texts(`[data-repo="acme/app-000"] td:nth-child(n+5)`), "1 affected 1 accepted OSV-2026-1 affected and 1 more in the report,FAIL,#12 open fixes OSV-2026-1")
	b.expect(texts(`[data-repo="acme/app-001"] [data-label=Advisories]`), "NOT_RUN cannot reach "+markup)
	b.expect("document.images.length", "0")
}
