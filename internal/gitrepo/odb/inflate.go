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
}

var inflaters = sync.Pool{New: func() any { return &inflater{Reader: flate.NewReader(bytes.NewReader(nil))} }}

func inflateBytes(deflated []byte) *inflater {
	r, _ := inflaters.Get().(*inflater)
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

func (r *inflater) Close() (err error) {
	if r.file != nil {
		err, r.file = r.file.Close(), nil
	}
	inflaters.Put(r)
	return err
}
