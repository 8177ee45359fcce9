package odb

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/flate"
)

// zlibHeader is skipped, as is zlib's checksum: every object is checked against its id.
const zlibHeader = 2

// inflater is a deflate reader that goes back to a pool when it is closed.
// It is twice as fast as the standard one, which go-git uses.
type inflater struct {
	io.Reader
	memory   bytes.Reader
	buffered *bufio.Reader
	file     *os.File

	deflated []byte // Nil for a file.
	started  bool
	owed     int // What a glimpse has handed out, and the decoder has yet to pass.
}

var inflaters = sync.Pool{New: func() any { return &inflater{Reader: flate.NewReader(bytes.NewReader(nil))} }}

func inflateBytes(deflated []byte) *inflater {
	r, _ := inflaters.Get().(*inflater)
	r.deflated = deflated
	r.memory.Reset(deflated)
	return r.from(&r.memory)
}

// inflateFile reads a zlib file, and closes it when it is closed itself.
func inflateFile(file *os.File) *inflater {
	r, _ := inflaters.Get().(*inflater)
	if r.file = file; r.buffered == nil {
		r.buffered = bufio.NewReaderSize(file, 64<<10)
	}
	r.buffered.Reset(file)
	_, _ = r.buffered.Discard(zlibHeader) // A file that is too short fails at the next read.
	return r.from(r.buffered)
}

func (r *inflater) from(source io.Reader) *inflater {
	if resetter, ok := r.Reader.(flate.Resetter); ok {
		_ = resetter.Reset(source, nil) // It cannot fail without a dictionary.
	}
	return r
}

// Read spares a caller who wants only the first byte. The decoder works until its window is
// full or its input ends, so it gets a short input first, and starts again if more is wanted.
func (r *inflater) Read(buffer []byte) (int, error) {
	const glimpse = 96 // Enough for the code tables of most texts.
	isFirstRead := !r.started
	if r.started = true; isFirstRead && len(buffer) == 1 && len(r.deflated) > glimpse {
		r.memory.Reset(r.deflated[:glimpse])
		n, _ := r.Reader.Read(buffer)
		r.memory.Reset(r.deflated)
		r.from(&r.memory)
		if r.owed = n; n > 0 {
			return n, nil
		}
	}
	if r.owed > 0 {
		r.owed = 0
		if _, err := io.ReadFull(r.Reader, make([]byte, 1)); err != nil {
			return 0, err
		}
	}
	return r.Reader.Read(buffer)
}

func (r *inflater) Close() (err error) {
	if r.file != nil {
		err, r.file = r.file.Close(), nil
	}
	r.deflated, r.started, r.owed = nil, false, 0
	inflaters.Put(r)
	return err
}
