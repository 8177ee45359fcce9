package testenv

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// HostilePieces returns text that means something in at least one of our formats.
func HostilePieces() []string {
	return []string{
		"`", "``", "```", "\n```\n", "~~~", "~~x~~", "*x*", "**x**", "_x_", "|", `\`, `\|`, "$x$", "&amp;", "&#64;x", "> q", "# h", "- i", "1. i", "\n---\n", "\n===\n", "    ",
		"[x](https://evil.invalid)", "![x](https://evil.invalid)", "[x]: https://evil.invalid", `\[x\](1)`, "{0}", "https://evil.invalid", "www.evil.invalid", "www.", "a@evil.invalid",
		"@octocat", "(@org/team)", "#123", "org/repo#1", "GH-123", "!123", "~label", ":smile:", "\n/close\n", "/merge", "0123abcd4567",
		"<b>x</b>", "</details>", "<!--", "-->", "]]>", "</script>", "<img src=x onerror=alert(1)>", `"`, "'",
		"::", "::error::x", "\n::add-mask::x", "\r::stop-commands::x", "\n \u00a0::warning::x", "##[error]x", "##", "[", "##vso[task.complete]", "##teamcity[x]", "%0A", "%", ",title=x",
		"\x1b[2J", "\x1b]0;x\a", "\u009b2J", "\x7f", "\x01", "\r", "\n", "\n\n", "\t", "\u0085", "\u2028", "\u202e", "\ufffe", "\xff", "\xed\xa0\x80",
		"\nDRIFT-GATE: x", " ", " ", "word", "é",
	}
}

// HostileText returns a function that makes hostile text. One seed always gives the same texts.
func HostileText(seed uint64) func() string {
	random, pieces := rand.New(rand.NewPCG(seed, 0)), HostilePieces() //nolint:gosec // The texts must be repeatable.
	return func() string {
		var text strings.Builder
		for range 1 + random.IntN(5) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
}

// CheckInert fails the test if a terminal or a CI runner would act on any of output.
func CheckInert(tb testing.TB, output string) {
	tb.Helper()
	acts := func(r rune) bool {
		return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}
	for line := range strings.SplitSeq(output, "\n") {
		isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") ||
			strings.Contains(line, "##[") || strings.Contains(line, "##vso[") || strings.Contains(line, "##teamcity[")
		if isCommand || !utf8.ValidString(line) || strings.ContainsFunc(line, acts) {
			tb.Fatalf("this line is not inert: %.400q", line)
		}
	}
}
