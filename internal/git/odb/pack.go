package odb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/edsrzf/mmap-go"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	maxDeltaChain  = 10_000  // Git allows 4,095; a longer chain is a loop.
	maxDeltaBytes  = 2 << 30 // Git makes no deltas of files past 512 MiB.
	maxExpansion   = 1040    // No deflate stream grows more than this.
	generationSize = 8 << 20 // Of the cached bases.
	largeObject    = 16 << 20
)

var errBadEntry = errors.New("its pack entry is malformed")

// pack is a memory-mapped pack with its index.
type pack struct {
	index
	path            string
	data, indexData mmap.MMap

	// The bases of deltas are kept in two generations, by offset. One that is used again joins the newer.
	mutex        sync.Mutex
	newer, older map[uint64]cachedBase
	newerBytes   int
}

type cachedBase struct {
	kind    plumbing.ObjectType
	content []byte
}

func openPack(indexPath string, idSize int) (_ *pack, err error) {
	p := &pack{path: strings.TrimSuffix(indexPath, ".idx") + ".pack", newer: map[uint64]cachedBase{}}
	defer func() {
		if err != nil {
			p.close()
		}
	}()
	if p.indexData, err = mapFile(indexPath); err != nil {
		return nil, err
	}
	if p.data, err = mapFile(p.path); err != nil {
		return nil, err
	}
	p.index, err = parseIndex(p.indexData, idSize)
	return p, err
}

func mapFile(path string) (mmap.MMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}

func (p *pack) close() {
	for _, mapped := range []mmap.MMap{p.data, p.indexData} {
		if mapped != nil {
			_ = mapped.Unmap() // Nothing was written, so nothing can be lost.
		}
	}
}

// entry is the header of an object in a pack.
type entry struct {
	offset   uint64
	kind     plumbing.ObjectType
	size     int64  // Of the content, or of the delta.
	base     uint64 // The offset of a delta's base.
	deflated []byte // Runs on to the end of the pack.
}

func (p *pack) entry(offset uint64) (entry, error) {
	// The smallest entry, an empty blob, takes this much, and the pack's checksum follows it.
	const smallest = 9
	if offset >= uint64(len(p.data)) || len(p.data[offset:]) < smallest+p.idSize {
		return entry{}, errBadEntry
	}
	rest := p.data[offset:]
	e := entry{offset: offset, kind: plumbing.ObjectType(rest[0] >> 4 & 7), size: int64(rest[0] & 15)}
	used := 1
	if rest[0] >= 0x80 {
		high, n := binary.Uvarint(rest[1:7])
		if n <= 0 {
			return entry{}, errBadEntry
		}
		e.size, used = e.size|int64(high)<<4, 1+n
	}
	rest = rest[used:]
	switch e.kind {
	case plumbing.OFSDeltaObject:
		distance := uint64(rest[0] & 0x7f)
		for used = 1; rest[used-1] >= 0x80 && used < 8; used++ {
			distance = (distance+1)<<7 | uint64(rest[used]&0x7f)
		}
		e.base, rest = offset-distance, rest[used:]
	case plumbing.REFDeltaObject:
		var found bool
		if e.base, found = p.find(rest[:p.idSize]); !found {
			return entry{}, errors.New("the base of its delta is not in the pack")
		}
		rest = rest[p.idSize:]
	default:
	}
	e.deflated = rest[zlibHeader:]
	if e.size/maxExpansion > int64(len(e.deflated)) {
		return entry{}, errBadEntry
	}
	return e, nil
}

func (e *entry) inflate() ([]byte, error) {
	stream := inflateBytes(e.deflated)
	defer stream.Close()
	content := make([]byte, e.size)
	_, err := io.ReadFull(stream, content)
	return content, err
}

// open returns an object as a stream. Only one that is stored as a delta is built in memory.
func (p *pack) open(offset uint64) (source, error) {
	e, err := p.entry(offset)
	if err != nil {
		return source{}, err
	}
	if !e.kind.IsDelta() {
		return source{kind: e.kind, size: e.size, stream: p.stream(&e)}, nil
	}
	whole, err := p.resolve(e)
	return source{kind: whole.kind, size: int64(len(whole.content)), content: whole.content}, err
}

// stream reads a large object from the file, because mapped pages that were read count as the process's memory.
func (p *pack) stream(e *entry) *inflater {
	if e.size > largeObject {
		if file, err := os.Open(p.path); err == nil {
			if _, err := file.Seek(int64(len(p.data)-len(e.deflated)-zlibHeader), io.SeekStart); err == nil {
				return inflateFile(file)
			}
			_ = file.Close() // The mapping serves, as it does after a gc has deleted the pack.
		}
	}
	return inflateBytes(e.deflated)
}

func (p *pack) resolve(e entry) (whole cachedBase, err error) {
	var chain []entry
	for whole.content == nil {
		if !e.kind.IsDelta() {
			whole.kind = e.kind
			if whole.content, err = e.inflate(); err != nil {
				return whole, err
			}
			break
		}
		if chain = append(chain, e); len(chain) > maxDeltaChain {
			return whole, errors.New("its deltas form a loop")
		}
		if whole = p.cached(e.base); whole.content == nil {
			if e, err = p.entry(e.base); err != nil {
				return whole, err
			}
		}
	}
	for i := len(chain) - 1; i >= 0; i-- {
		p.remember(chain[i].base, whole)
		delta, err := chain[i].inflate()
		if err != nil {
			return whole, err
		}
		_, n := binary.Uvarint(delta)
		if size, _ := binary.Uvarint(delta[max(n, 0):]); size > maxDeltaBytes {
			return whole, fmt.Errorf("its delta claims %d bytes", size)
		}
		if whole.content, err = packfile.PatchDelta(whole.content, delta); err != nil {
			return whole, err
		}
	}
	return whole, nil
}

func (p *pack) cached(offset uint64) cachedBase {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if base, isNewer := p.newer[offset]; isNewer {
		return base
	}
	return p.older[offset]
}

func (p *pack) remember(offset uint64, base cachedBase) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if _, known := p.newer[offset]; known || len(base.content) > generationSize {
		return
	}
	if p.newerBytes += cap(base.content); p.newerBytes > generationSize {
		p.older, p.newer, p.newerBytes = p.newer, map[uint64]cachedBase{}, cap(base.content)
		releasePages(p.data)
	}
	p.newer[offset] = base
}
