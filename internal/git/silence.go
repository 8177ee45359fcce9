package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// patience is how long a server may say nothing. Tests shorten it.
var patience = 30 * time.Second

var errSilent = errors.New("the server was silent")

// online marks a command that talks to a server, and is given up if that falls silent.
func (c *command) online() *command {
	c.isOnline = true
	return c.set("http.lowSpeedLimit", "1").set("http.lowSpeedTime", strconv.Itoa(int(patience.Seconds())))
}

// watchdog stops a git whose server has fallen silent.
//
// Git has a limit of its own only for an HTTP request that has been sent. For the rest, we listen to its traces:
// each packet is a sign of life, and curl's lines tell when a connection is being made. The clock stands while git
// may be asking a person for a password, and once the pack has arrived, since git then works by itself.
type watchdog struct {
	mutex  sync.Mutex
	clock  *time.Timer
	isHTTP bool
	isDone bool
	pipes  []*os.File
}

// watch prepares a command that has not started yet. It calls stop if the server falls silent before close.
func watch(cmd *exec.Cmd, mayPrompt bool, stop context.CancelCauseFunc) (*watchdog, error) {
	w := &watchdog{clock: time.AfterFunc(patience, func() { stop(fmt.Errorf("%w for %s", errSilent, patience)) })}
	if runtime.GOOS == "windows" {
		w.clock.Stop() // A child gets no further pipes there.
		return w, nil
	}
	if mayPrompt {
		w.clock.Stop() // As ssh may, before the first packet.
	}
	for _, listen := range []func(io.Reader){w.readLines, w.readPack} {
		reader, writer, err := os.Pipe()
		if err != nil {
			w.close()
			return nil, err
		}
		w.pipes, cmd.ExtraFiles = append(w.pipes, reader, writer), append(cmd.ExtraFiles, writer)
		go listen(reader)
	}
	cmd.Env = append(cmd.Env, "GIT_TRACE_PACKET=3", "GIT_TRACE_CURL=3", "GIT_TRACE_CURL_NO_DATA=1", "GIT_TRACE_PACKFILE=4")
	return w, nil
}

func (w *watchdog) readLines(trace io.Reader) {
	lines := bufio.NewReader(trace)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		w.hear(line)
	}
}

func (w *watchdog) readPack(pack io.Reader) {
	chunk := make([]byte, 64<<10)
	for {
		if _, err := pack.Read(chunk); err != nil {
			return
		}
		w.hear("")
	}
}

// hear takes a line of the traces, or "" for a piece of the pack.
func (w *watchdog) hear(line string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	isCurls := strings.Contains(line, "== Info:")
	switch {
	case w.isDone:
	case isCurls && strings.Contains(line, " Trying "), isCurls && strings.Contains(line, "Client hello"):
		w.isHTTP = true
		w.clock.Reset(patience)
	case strings.Contains(line, "=> Send header"):
		w.isHTTP = true
		w.clock.Stop()
	case w.isHTTP, isCurls:
	case strings.HasSuffix(line, "sideband< 0000\n"):
		w.isDone = true
		w.clock.Stop()
	default:
		w.clock.Reset(patience)
	}
}

func (w *watchdog) close() {
	w.mutex.Lock()
	w.isDone = true
	w.clock.Stop()
	w.mutex.Unlock()
	for _, pipe := range w.pipes {
		_ = pipe.Close() // Nothing in it matters any more.
	}
}
