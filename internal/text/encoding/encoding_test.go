package encoding

import (
	"bytes"
	"strings"
	"testing"
)

func TestOnlyAMarkChoosesTheEncoding(t *testing.T) {
	for saved, want := range map[string]string{
		"": "", "\xff\xfe": "", "caf\xe9": "caf\xe9", "\xef\xbb\xbfcaf\xe9": "caf\xe9",
		"\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", "@@\n+\x00\n": "@@\n+\x00\n",
	} {
		if text, _, err := Decode([]byte(saved)); err != nil || string(text) != want {
			t.Errorf("%q reads as %q, %v", saved, text, err)
		}
	}
}

func TestWhatCannotBeReadIsRefusedWithTheCure(t *testing.T) {
	for name, saved := range map[string]string{
		"unmarked LE":             "a\x00\n\x00",
		"unmarked BE":             "\x00a\x00\n",
		"unmarked, a blank first": "\n\x00a\x00",
		"unmarked, Chinese":       "\x2d\x4e\n\x00",
		"UTF-32":                  "\xff\xfe\x00\x00a\x00\x00\x00",
		"half a character":        "\xff\xfea",
		"half a surrogate pair":   "\xff\xfe\x00\xd8a\x00",
	} {
		if text, _, err := Decode([]byte(saved)); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
			t.Errorf("%s: read %q, %v", name, text, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, saved := range []string{"é\n", "\xef\xbb\xbfa", "\xff\xfea\x00", "\xfe\xff\x00a", "a\x00", "\xff\xfe\x00\xd8"} {
		f.Add([]byte(saved))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		if text, encoding, err := Decode(saved); err == nil && !bytes.Equal(encoding.Encode(text), saved) {
			t.Errorf("%q is saved again as %q", saved, encoding.Encode(text))
		}
	})
}
