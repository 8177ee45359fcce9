package lookalike

import (
	"bytes"
	"testing"
)

func TestWhitespaceOnly(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"", "", true},
		{"a\nb\n", "a\r\nb\r\n", true},
		{"a\nb\n", "a \t\r\nb", true},
		{"a\n\nb", "a\n  \nb ", true},
		{"a\n", "a\n  ", true},
		{"a\n", "a\n\n", false},
		{"", "\n", false},
		{"a\n", " a\n", false},
		{"a b\n", "a  b\n", false},
		{"a\nb\n", "ab\n", false},
		{"a\nb\n", "a\rb\n", false},
		{"a\n", "a\nb", false},
		{"a\n", "a\u00a0\n", false},
		{"a\n", "\xef\xbb\xbfa\n", false},
		{"\x00\n", "\x00\r\n", false},
	} {
		a, b := []byte(c.a), []byte(c.b)
		if WhitespaceOnly(a, b) != c.want || WhitespaceOnly(b, a) != c.want {
			t.Errorf("%q and %q: want %v both ways", a, b, c.want)
		}
	}
}

func FuzzWhitespaceOnly(f *testing.F) {
	f.Add([]byte("a \r\nb"), []byte("a\nb\n"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		if WhitespaceOnly(a, b) && !bytes.Equal(bytes.Join(bytes.Fields(a), []byte(" ")), bytes.Join(bytes.Fields(b), []byte(" "))) {
			t.Errorf("%q and %q differ in their words", a, b)
		}
		if padded := bytes.ReplaceAll(a, []byte("\n"), []byte(" \r\n")); WhitespaceOnly(a, padded) == isBinary(a) {
			t.Errorf("%q is misjudged against %q", a, padded)
		}
	})
}
