package transform

import "fmt"

// EOL ends every line in the given style, "lf" or "crlf". A carriage return
// with no line feed after it stays, and no final newline is added.
func EOL(style string) (Step, error) {
	ending := lineEnding(style)
	if ending != lf && ending != crlf {
		return Step{}, fmt.Errorf(`eol must be "lf" or "crlf", not %q`, style)
	}
	return Step{ending}, nil
}

type lineEnding string

const (
	lf   lineEnding = "lf"
	crlf lineEnding = "crlf"
)

func (e lineEnding) apply(content []byte) []byte {
	content = replacement{old: "\r\n", with: "\n"}.apply(content)
	if e == lf {
		return content
	}
	return replacement{old: "\n", with: "\r\n"}.apply(content)
}

func (e lineEnding) undo(content []byte) ([]byte, bool) {
	if e == lf {
		return crlf.apply(content), true
	}
	return lf.apply(content), true
}

func (e lineEnding) String() string { return "eol " + string(e) }
