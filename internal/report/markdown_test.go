package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/threeway"
)

func asHTML(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	must(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &out))
	return out.String()
}

var (
	codeElement = regexp.MustCompile(`<pre><code class="language-diff">[^<]*</code></pre>|<code>[^<]*</code>`)
	ownMarkup   = regexp.MustCompile(`<em>Cut: [^<]*</em>|<strong>([^<]{2,})</strong>|</?(h[234]|p|ul|li|blockquote|details|summary)>`)
	// What a forge acts on outside code: markup, mentions, references, emoji, maths, links and commit ids.
	active = regexp.MustCompile("[<@#!~$%`*_|\\[\\\\/]|&[^q]|:\\w|\\w\\.\\w|[A-Z]-\\d|[0-9a-f]{7}")
)

// checkMarkdown renders Markdown as a forge does, and fails if anything but our own markup is live.
func checkMarkdown(t *testing.T, markdown string) {
	t.Helper()
	page := asHTML(t, markdown)
	outsideCode := ownMarkup.ReplaceAllString(codeElement.ReplaceAllString(page, " "), "$1 ")
	for line := range strings.Lines(outsideCode) {
		if active.MatchString(strings.ReplaceAll(line, "NOT_RUN", "")) {
			t.Fatalf("%q is live in %q", active.FindString(line), line)
		}
	}
	if strings.Contains("\n"+markdown, "\n/") || strings.Count(page, "<details>") != strings.Count(page, "</details>") {
		t.Fatalf("a quick action, or an open fold, in:\n%s", markdown)
	}
}

func TestReviewInMarkdown(t *testing.T) {
	markdown := Markdown(reviewed(t), markdownLimit)
	checkMarkdown(t, markdown)
	says(t, markdown, "## ❌ driftgate review: FAIL\n", "**3 files changed upstream = 1 mirrored + 1 recorded + 1 unexplained.**",
		"`driftgate record lib/p.c --reason \"...\"`", "weakens the gate (1)", "`lib/p.c` is **unexplained**", "```diff\n@@", "+int fix;\n",
		"`lib/b.c` is **recorded**", "> Reason: Breaks our ABI, see `#12`.\n", "+int skipped;\n",
		"<details><summary>Upstream commits (1)", "Change the files", "<details>", "`lib/a.c`: mirrored")
	if strings.Contains(markdown, "Cut") {
		t.Errorf("a short report claims to be cut:\n%s", markdown)
	}
}

func TestMarkdownFitsAndSaysWhatItCut(t *testing.T) {
	run := filled(3000, testenv.HostileText(1))
	for _, limit := range []int{0, 10, 60, 300, 1000, 5000, 20_000, markdownLimit} {
		markdown := Markdown(run, limit)
		if len(markdown) > limit || (limit >= 60 && (!strings.Contains(markdown, "review: FAIL") || !strings.Contains(strings.ToLower(markdown), "cut to fit"))) {
			t.Errorf("with a limit of %d, %d bytes:\n%.500s", limit, len(markdown), markdown)
		}
		checkMarkdown(t, markdown)
	}
	// No long list crowds out another section.
	says(t, rendered(t, "markdown", run), "weakens the gate (3000)", "_Cut: ", "Needs a look (2000)", "```diff", "Upstream commits (3000)", "Cut to fit")
}

func TestALongDiffIsCutByItself(t *testing.T) {
	run := filled(1, func() string { return "word" })
	run.Audits["core"].Changes[0].Missing = threeway.Delta{Hunks: []string{"@@ -0,0 +1,99999 @@\n" + strings.Repeat("+line\n", 99_999)}}
	says(t, rendered(t, "markdown", run), "+line\n```\n\n_Cut: 99003 more lines of this diff._", "Local changes added")
}

func TestCodeIsOneSpanEvenInATable(t *testing.T) {
	hostile := testenv.HostileText(2)
	for range 3000 {
		code := cellSpan(hostile())
		testenv.CheckInert(t, code)
		if got := codeElement.ReplaceAllString(asHTML(t, code), "C"); got != "<p>C</p>\n" {
			t.Fatalf("%q renders as %q", code, got)
		}
		says(t, codeElement.ReplaceAllString(asHTML(t, "| a | b |\n|-|-|\n| "+code+" | end |\n"), "C"), "<td>C</td>\n<td>end</td>")
	}
}

func TestAFenceInAHunkDoesNotEndItsBlock(t *testing.T) {
	run := filled(1, func() string { return "word" })
	run.Audits["core"].Changes[0].Missing = threeway.Delta{Hunks: []string{"@@ -1,4 +1,3 @@\n ```\n `````\n @octocat\n-x\n"}}
	checkMarkdown(t, rendered(t, "markdown", run))
}
