package encoding

import (
	"bytes"
	"testing"
)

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
