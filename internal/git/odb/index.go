package odb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"sort"
)

// index is a pack's .idx file, read in place. Decoding one, as go-git does,
// takes a second for a million objects.
type index struct {
	fanout, ids, offsets, largeOffsets []byte
	idSize, idStride, offsetStride     int
}

var errBadIndex = errors.New("the pack index is damaged")

func parseIndex(data []byte, idSize int) (index, error) {
	const fanoutSize = 256 * 4
	body, version2 := bytes.CutPrefix(data, []byte("\xfftOc\x00\x00\x00\x02"))
	if len(body) < fanoutSize {
		return index{}, errBadIndex
	}
	x := index{fanout: body[:fanoutSize], idSize: idSize}
	body = body[fanoutSize:]
	count := x.upTo(255)
	for first := range 255 {
		if x.upTo(first) > x.upTo(first+1) {
			return index{}, errBadIndex
		}
	}
	switch {
	case version2 && len(body) >= count*(idSize+8):
		x.ids, x.idStride = body, idSize
		x.offsets, x.offsetStride = body[count*(idSize+4):], 4
		x.largeOffsets = body[count*(idSize+8):]
	case !version2 && len(body) > count*(idSize+4)+4:
		x.ids, x.idStride = body[4:], idSize+4
		x.offsets, x.offsetStride = body, idSize+4
	default:
		return index{}, errBadIndex
	}
	return x, nil
}

// upTo counts the objects whose first byte is at most first.
func (x *index) upTo(first int) int {
	if first < 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(x.fanout[4*first:]))
}

// from returns the ids from the first that is not less than some leading bytes, up to the last that shares its first byte.
func (x *index) from(leading []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		low, high := x.upTo(int(leading[0])-1), x.upTo(int(leading[0]))
		at := func(i int) []byte { return x.ids[i*x.idStride:][:x.idSize] }
		i := low + sort.Search(high-low, func(i int) bool { return bytes.Compare(at(low+i), leading) >= 0 })
		for i < high && yield(at(i)) {
			i++
		}
	}
}

// find returns where an object starts in the pack.
func (x *index) find(id []byte) (offset uint64, ok bool) {
	low, high := x.upTo(int(id[0])-1), x.upTo(int(id[0]))
	i, ok := sort.Find(high-low, func(i int) int {
		return bytes.Compare(id, x.ids[(low+i)*x.idStride:][:x.idSize])
	})
	if !ok {
		return 0, false
	}
	offset = uint64(binary.BigEndian.Uint32(x.offsets[(low+i)*x.offsetStride:]))
	const large = 1 << 31
	if offset < large || x.largeOffsets == nil {
		return offset, true
	}
	if at := 8 * (offset - large); at+8 <= uint64(len(x.largeOffsets)) {
		return binary.BigEndian.Uint64(x.largeOffsets[at:]), true
	}
	return 0, false
}
