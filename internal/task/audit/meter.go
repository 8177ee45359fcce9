package audit

import (
	"fmt"
	"io"
	"time"
)

// meter shows what the audit is doing, on one line of a terminal.
type meter struct {
	out   io.Writer // Nil if nobody is watching.
	shown time.Time
}

func (m *meter) show(format string, args ...any) {
	const pause = 100 * time.Millisecond
	if m.out != nil && time.Since(m.shown) >= pause {
		fmt.Fprintf(m.out, "\r"+format+"\x1b[K", args...)
		m.shown = time.Now()
	}
}

// clear frees the line, and lets the next step show at once.
func (m *meter) clear() {
	if !m.shown.IsZero() {
		fmt.Fprint(m.out, "\r\x1b[K")
		m.shown = time.Time{}
	}
}
