package git

import (
	"bytes"
	"io"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// meters passes on git's progress meters, and not its list of our cache's refs.
// The server writes some of them, so they are escaped.
type meters struct {
	out     io.Writer
	pending []byte
}

func (m *meters) Write(chunk []byte) (int, error) {
	m.pending = append(m.pending, chunk...)
	for {
		end := bytes.IndexAny(m.pending, "\r\n")
		if end < 0 {
			return len(chunk), nil
		}
		if line := m.pending[:end]; bytes.Contains(line, []byte("% (")) {
			_, _ = io.WriteString(m.out, quote.Line(string(line))+string(m.pending[end])) // A fetch must not fail for its meter.
		}
		m.pending = m.pending[end+1:]
	}
}
