package git

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/driftgate/driftgate/internal/text/quote"
)

// Terminal lets the gits that ask servers at the same time take turns at prompts and progress meters.
// The zero Terminal is ready for use.
type Terminal struct {
	turn sync.Mutex
	// exists stands in for hasTerminal in tests.
	exists bool
}

// hasTerminal reports whether git or ssh could prompt. They do so past any redirection.
var hasTerminal = sync.OnceValue(func() bool {
	device := "/dev/tty"
	if runtime.GOOS == "windows" {
		device = "CONIN$"
	}
	file, err := os.Open(device)
	if err == nil {
		_ = file.Close() // Nothing was written.
	}
	return err == nil
})

// run gives a command the terminal if that is free. Otherwise the command tries without, and waits for its turn only if it must.
func (t *Terminal) run(c *command) (string, error) {
	if t == nil {
		return c.output()
	}
	if !t.turn.TryLock() {
		out, err := t.runWithoutTerminal(*c)
		if !t.isNeededAfter(err) {
			return out, err
		}
		if stdin, ok := c.stdin.(io.Seeker); ok {
			_, _ = stdin.Seek(0, io.SeekStart) // It is a string.
		}
		t.turn.Lock()
	}
	defer t.turn.Unlock()
	return c.output()
}

func (t *Terminal) canPrompt() bool { return t.exists || hasTerminal() }

func (t *Terminal) runWithoutTerminal(c command) (string, error) {
	c.progress = nil
	if t.canPrompt() {
		c.env, c.settings = slices.Clone(c.env), slices.Clone(c.settings)
		// Nothing keeps every ssh program from prompting, so none may start.
		c.with("GIT_TERMINAL_PROMPT=0", "LANGUAGE=en").set("protocol.ssh.allow", "never")
	}
	return c.output()
}

func (t *Terminal) isNeededAfter(err error) bool {
	return t.canPrompt() && gitSaid(err, "terminal prompts disabled", "transport 'ssh' not allowed")
}

// meters turns git's progress meters into one line, which it keeps rewriting. It passes on none of the server's text.
type meters struct {
	out     io.Writer
	url     string
	pending []byte
	isShown bool
}

var receiving = regexp.MustCompile(`^(Receiving|Unpacking) objects: +(\d+%)`)

func (m *meters) Write(chunk []byte) (int, error) {
	m.pending = append(m.pending, chunk...)
	for {
		end := bytes.IndexAny(m.pending, "\r\n")
		if end < 0 {
			return len(chunk), nil
		}
		line := m.pending[:end]
		if found := receiving.FindSubmatch(line); found != nil {
			m.show("Fetching " + quote.LogPath(m.url) + ": " + string(found[2]))
		} else if bytes.HasPrefix(line, []byte("remote: ")) {
			m.show("Fetching " + quote.LogPath(m.url))
		}
		m.pending = m.pending[end+1:]
	}
}

// erase leaves the line alone if no meter was shown: another git may be prompting there.
func (m *meters) erase() {
	if m.isShown {
		m.show("")
	}
}

// show replaces the line.
func (m *meters) show(text string) {
	m.isShown = true
	_, _ = io.WriteString(m.out, "\r"+text+"\x1b[K") // A fetch must not fail for its meter.
}
