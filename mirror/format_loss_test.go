package mirror

import (
	"testing"

	"github.com/driftgate/driftgate/internal/report/cause"
)

func TestWhatIsLostInFormatting(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		base, baseOut, changed, changedOut string
		want                               cause.Cause
	}{
		"a word in the part that is cut":     {"a\nb\n", "a\n", "a\nc\n", "a\n", cause.FormatterDrops{Word: "c"}},
		"a sign in the part that is cut":     {"a\nb < c\nd\n", "a\n", "a\nb <= c\nd\n", "a\n", cause.FormatterDrops{Line: "b < c"}},
		"an order in the part that is cut":   {"a\nb(c)\nd\n", "a\n", "a\nc(b)\nd\n", "a\n", cause.FormatterDrops{Line: "b(c)"}},
		"a brace in the part that is cut":    {"a\n}\nb\nc\n", "a\n", "a\nb\n}\nc\n", "a\n", cause.FormatterDrops{Line: "b"}},
		"a last line that is cut":            {"a\n}", "a\n", "a\n};", "a\n", cause.FormatterDrops{}},
		"only the new version is cut":        {"a\nb\n", "a\nb\n", "x\na\nb\n", "x\na\n", cause.FormatterDrops{Word: "b"}},
		"only the old version is cut":        {"a\nb\n", "a\n", "x\na\nb\n", "x\na\nb\n", cause.FormatterDrops{Word: "b"}},
		"a diagnostic in place of the text":  {"a\n", "1 error\n", "b\n", "2 errors\n", cause.FormatterDrops{Word: "b"}},
		"quotes, commas, case and wrapping":  {"f('a')\n", "f(\"a\")\n", "f('a', 0XF)\n", "f(\n\"a\",\n0xF,\n)\n", nil},
		"words that are respelled":           {"int a\n", "long a\n", "int a\nint b\n", "long a\nlong b\n", nil},
		"imports that are sorted":            {"use {b, a};\n", "use {a, b};\n", "use {c, b, a};\n", "use {a, b, c};\n", nil},
		"a comment that is reworded in both": {"a\n} // end n\n", "a\n} // namespace n\n", "b\n} // end n\n", "b\n} // namespace n\n", nil},
	} {
		got, err := lostInFormatting(formatting{[]byte(c.base), []byte(c.baseOut)}, formatting{[]byte(c.changed), []byte(c.changedOut)})
		if got != c.want || err != nil {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, c.want)
		}
	}
}
