// Package encoding reads text files as editors save them, and writes them back the same way.
// Start with [Decode].
package encoding

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file was saved. The zero Encoding is UTF-8 without a byte-order mark.
type Encoding struct {
	mark  string
	utf16 encoding.Encoding
}

// Decode returns a file's text in UTF-8, without a byte-order mark. The result may share memory with saved.
func Decode(saved []byte) ([]byte, Encoding, error) {
	var found Encoding
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if rest, ok := bytes.CutPrefix(saved, []byte(mark)); ok {
			found.mark, saved = mark, rest
			break
		}
	}
	// No text holds a NUL, so one in the first character gives away UTF-16 that has no mark.
	unmarked := found.mark == "" && len(saved) >= 2
	looksLittle, looksBig := unmarked && saved[1] == 0, unmarked && saved[0] == 0
	switch {
	case found.mark == "\xff\xfe" || looksLittle:
		found.utf16 = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case found.mark == "\xfe\xff" || looksBig:
		found.utf16 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return saved, found, nil
	}
	text, err := found.utf16.NewDecoder().Bytes(saved)
	if err != nil || !bytes.Equal(found.Encode(text)[len(found.mark):], saved) {
		return nil, found, errors.New("the file is damaged UTF-16; save it as UTF-8")
	}
	return text, found, nil
}

// Encode saves UTF-8 text in this encoding.
func (e Encoding) Encode(text []byte) []byte {
	if e.utf16 != nil {
		text, _ = e.utf16.NewEncoder().Bytes(text) // The UTF-16 encoder replaces bad input and never fails.
	}
	if e.mark == "" {
		return text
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
