// Package encoding reads text files as editors save them, and writes them back the same way.
// Start with [Decode].
package encoding

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is how a file was saved, as its byte-order mark says. The zero Encoding is UTF-8 without a mark.
type Encoding struct{ mark string }

const markUTF8, markLittleEndian, markBigEndian = "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"

// Decode returns a file's text in UTF-8, without a byte-order mark. The result may share memory with saved.
func Decode(saved []byte) ([]byte, Encoding, error) {
	var e Encoding
	for _, mark := range []string{markUTF8, markLittleEndian, markBigEndian} {
		if bytes.HasPrefix(saved, []byte(mark)) {
			e.mark = mark
		}
	}
	text := saved // Most files have no mark, and a large baseline is not worth a copy.
	if e.mark != "" {
		var err error
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
		// The decoder replaces what it cannot read, which shows when the text is saved again.
		if err != nil || !bytes.Equal(e.Encode(text), saved) {
			return nil, e, errors.New("the file is damaged UTF-16; save it as UTF-8")
		}
	}
	// A wider encoding has a NUL in the first line, or in its line feed. Later ones may be a patch's content.
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	if bytes.IndexByte(text[:min(len(firstLine)+2, len(text))], 0) >= 0 {
		return nil, e, errors.New("the file holds NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8")
	}
	return text, e, nil
}

// Encode saves UTF-8 text in this encoding.
func (e Encoding) Encode(text []byte) []byte {
	// The UTF-16 encoders replace bad input and never fail.
	switch e.mark {
	case "":
		return text
	case markLittleEndian:
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes(text)
	case markBigEndian:
		text, _ = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes(text)
	}
	return append([]byte(e.mark), text...)
}

// Newline returns the line ending that text uses first, or "\n" if it has none.
func Newline(text []byte) string {
	switch end := bytes.IndexByte(text, '\n'); {
	case end > 0 && text[end-1] == '\r':
		return "\r\n"
	case end < 0 && bytes.IndexByte(text, '\r') >= 0:
		return "\r"
	}
	return "\n"
}
