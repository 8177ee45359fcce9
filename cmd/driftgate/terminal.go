package main

import (
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

const eraseLine = "\r\x1b[K"

func terminalOf(out io.Writer) (descriptor int, ok bool) {
	if below, isWrapped := out.(belowProgress); isWrapped {
		return terminalOf(below.out)
	}
	file, ok := out.(*os.File)
	if !ok {
		return 0, false
	}
	descriptor = int(file.Fd()) //nolint:gosec // A descriptor fits an int.
	return descriptor, term.IsTerminal(descriptor)
}

func isTerminal(out io.Writer) bool {
	_, ok := terminalOf(out)
	return ok
}

func wantsColour(out io.Writer) bool {
	return isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// progressLine is the one line on which all long work says how far it is.
// Each write replaces the last, and a write without text erases it.
type progressLine struct {
	out   io.Writer
	width int

	mutex   sync.Mutex
	isShown bool
}

// newProgressLine returns nil unless a person is watching, on a terminal that can erase a line.
func newProgressLine(out io.Writer) *progressLine {
	descriptor, ok := terminalOf(out)
	if !ok || os.Getenv("TERM") == "dumb" {
		return nil
	}
	width, _, err := term.GetSize(descriptor)
	if err != nil || width == 0 {
		width = 80
	}
	return &progressLine{out: out, width: width}
}

func (l *progressLine) Write(chunk []byte) (int, error) {
	text := []rune(strings.Trim(strings.ReplaceAll(string(chunk), "\x1b[K", ""), "\r\n"))
	text = text[:min(len(text), l.width-1)] // A line that wraps cannot be erased.
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.isShown || len(text) > 0 {
		_, _ = io.WriteString(l.out, eraseLine+string(text)) // No work must fail for its meter.
	}
	l.isShown = len(text) > 0
	return len(chunk), nil
}

func (l *progressLine) erase() { _, _ = l.Write(nil) }

// belowProgress is an output that shares the terminal with a progress line, and erases that before it writes.
type belowProgress struct {
	line *progressLine
	out  io.Writer
}

func (b belowProgress) Write(chunk []byte) (int, error) {
	b.line.erase()
	return b.out.Write(chunk)
}
