package html

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/driftgate/driftgate/internal/testing/browser"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/workspace"
)

type tab struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // It is how chromedp names a tab.
}

const watchForFaults = `window.faults = [];
addEventListener("error", (e) => faults.push(e.message));
addEventListener("securitypolicyviolation", (e) => faults.push(e.violatedDirective));`

// open shows a page in headless Chromium. The test fails if the page throws, breaks its policy or loads anything.
func open(t *testing.T, html string) tab {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", Policy())
		_, _ = io.WriteString(w, html)
	}))
	t.Cleanup(server.Close)
	ctx := browser.Start(t)
	b := tab{t, ctx}
	b.do(chromedp.EmulateViewport(1200, 1100))
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watchForFaults})
	must(t, err)
	b.do(chromedp.Navigate(server.URL))
	t.Cleanup(func() { b.expect(`[...faults, ...performance.getEntriesByType("resource").map((r) => r.name)]`, "") })
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func (b tab) expect(expression, want string) {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if must(b.t, err); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await is expect for what the page does on a later frame.
func (b tab) await(expression, want string) {
	b.t.Helper()
	for range 300 {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
		if must(b.t, err); got == want {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	b.expect(expression, want)
}

func (b tab) expectText(selector, want string) {
	b.t.Helper()
	b.expect(fmt.Sprintf("[...document.querySelectorAll(%q)].map((node) => node.textContent)", selector), want)
}

func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

func (b tab) choose(id, value string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event("input"))`, id, value), "true")
}

// look sets the colour scheme, and saves a picture if DRIFTGATE_SCREENSHOTS names a folder.
func (b tab) look(scheme, name string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
	_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool]("new Promise((done) => requestAnimationFrame(() => done(true)))", chromedp.EvalAwaitPromise))
	must(b.t, err)
	if folder := os.Getenv("DRIFTGATE_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
}

func TestTenThousandFilesCanBeFiltered(t *testing.T) {
	b := open(t, projectPage(t, 100))
	b.look("light", "large")
	b.expectText("h1, #verdict, #drift, #count", "Vendored code in acme/app,FAIL,3 of 10003 files drifted,10,003 of 10,003 files")
	b.expectText(".chip b", "3,1,500,9,499")
	b.expectText(".hot b", "codec/,net/")
	b.expect(`document.querySelectorAll("tr.file").length`, "100")
	b.click("#more")
	b.expect(`document.querySelectorAll("tr.file").length`, "200")

	b.choose("kind", "omitted")
	b.expectText("#count", "200 of 10,003 files")
	b.choose("kind", "upstream-changed")
	b.expectText(".path", "codec/frame.c,net/dial.c")
	b.choose("kind", "")

	b.click(`.tile[title^="net/"]`)
	b.expectText("#count", "1,802 of 10,003 files")
	b.click(".chip:first-child")
	b.expectText(".path", "net/dial.c,net/retry.c")
	b.click(".chip:first-child")
	b.click("#crumbs button")

	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "Storage/core/unit0."))
	b.expectText("tr.file td", "storage/core/unit0.c,allowed to differ,patch,Allocates from our arena.")
	b.click("button.path")
	b.expectText(".added", "+#include \"arena.h\"\n")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "nothing"))
	b.expectText("#tree", "No file matches the filters.")
}

func TestLightDarkAndNarrow(t *testing.T) {
	b := open(t, projectPage(t, 8))
	b.click("button.path")
	// The first square of a folder that drifts is a drifting file.
	const colours = `[getComputedStyle(document.body).backgroundColor, document.querySelector(".hot canvas").getContext("2d").getImageData(1, 1, 1, 1).data]`
	b.look("light", "light")
	b.await(colours, "rgb(244, 245, 248),217,45,58,255")
	b.look("dark", "dark")
	b.await(colours, "rgb(15, 18, 24),255,102,112,255")
	b.do(chromedp.EmulateViewport(400, 1300))
	b.look("light", "narrow")
	b.await("document.documentElement.scrollWidth <= innerWidth", "true")
	b.expect(`[...document.querySelectorAll(".copy [data-label], .file:first-child [data-label]")].map((cell) => getComputedStyle(cell, "::before").content)`,
		`"Version","Newer","Our patches","Drift","Status","Recorded as","Reason"`)
}

func TestHostileTextStaysText(t *testing.T) {
	v := vendored{gittest.Files{}, gittest.Files{}, map[string]string{}}
	hostile, edits := testenv.HostileText(1), gittest.Files{}
	for i, piece := range testenv.HostilePieces() {
		path := fmt.Sprintf("%03d/%sx", i, strings.ReplaceAll(piece, "//", "/x/"))
		path = strings.ReplaceAll(path, "//", "/")
		v.theirs[path], v.ours[path], v.reasons[path] = "old\n", piece+hostile()+"\n", "x"+piece+hostile()+"x"
		edits[path] = "new" + hostile()
	}
	html := v.page(t, edits, nil)
	testenv.CheckInert(t, html)
	b := open(t, html)
	b.expect(`[...document.querySelectorAll("button.path")].map((path) => path.click()).length`, fmt.Sprint(len(edits)))
	b.expect(`[document.scripts.length, document.querySelectorAll("main > section:not(:first-of-type) :is(a, td b), img, details").length]`, "2,0")
	b.choose("search", "onerror")
	b.expect(`document.querySelector(".path").textContent.slice(4)`, "<img src=x onerror=alert(1)>x")
}

func TestAHostileCauseStaysText(t *testing.T) {
	var html strings.Builder
	cause := strings.Join(testenv.HostilePieces(), "")
	must(t, WriteNotRun(&html, errors.New(cause)))
	testenv.CheckInert(t, html.String())
	b := open(t, html.String())
	b.expect(`[...document.querySelectorAll("main *")].map((node) => node.localName)`, "header,h1,span,p")
	b.expectText("#verdict", "NOT_RUN")
}

func TestCommitsCanBeFilteredByState(t *testing.T) {
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{5: "int fix;"})})
	up.Write(gittest.Files{"src/b.c": gittest.Source("b", gittest.Lines{5: "<img src=x>"})})
	up.Git("commit", "-qam", "<b>Feature</b>")
	down.Write(gittest.Files{"lib/a.c": gittest.Source("a", gittest.Lines{5: "int fix;"})})
	html, err := pageOf(t, workspace.Options{Dir: down.Dir})
	must(t, err)
	b := open(t, html)
	b.look("light", "commits")
	b.expectText(".copy [data-label=Newer]", "1 commit in 1 file")
	b.expectText(".state b", "1,0,0,1,0")
	b.expectText(".commit td:nth-child(2)", "missing,already there")
	b.click(".state:first-child")
	b.expectText(".commit td:last-child", `in lib/b.c, our copy lacks "<img src=x>"`)
	b.expect(`document.querySelectorAll(".commit b, img").length`, "0")
	b.click(".state:nth-child(4)")
	b.expectText(".commit td:nth-child(2)", "already there")
}
