package odb

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

const maxDeltaBytes = 2 << 30 // Git makes no deltas of files past 512 MiB.

var errBadDelta = errors.New("its delta is malformed")

// applyDelta allocates its result once. The one of go-git grows a buffer, which for a file's history doubles both time and memory.
func applyDelta(base, delta []byte) ([]byte, error) {
	baseSize, n := binary.Uvarint(delta)
	size, m := binary.Uvarint(delta[max(n, 0):])
	if n <= 0 || m <= 0 || baseSize != uint64(len(base)) {
		return nil, errBadDelta
	}
	if size > maxDeltaBytes {
		return nil, fmt.Errorf("its delta claims %d bytes", size)
	}
	// Nothing is allocated on the word of a damaged header: the parts must add up to it.
	var parts [][]byte
	for delta = delta[n+m:]; len(delta) > 0; {
		var part []byte
		if part, delta = nextPart(base, delta); len(part) == 0 || uint64(len(part)) > size {
			return nil, errBadDelta
		}
		parts, size = append(parts, part), size-uint64(len(part))
	}
	if size > 0 {
		return nil, errBadDelta
	}
	return bytes.Join(parts, nil), nil
}

// nextPart reads an instruction, which holds its bytes or says where the base has them. The part is empty if it is malformed.
func nextPart(base, delta []byte) (part, rest []byte) {
	const copies = 0x80
	code, rest := delta[0], delta[1:]
	if code < copies {
		if int(code) > len(rest) {
			return nil, nil
		}
		return rest[:code], rest[code:]
	}
	if bits.OnesCount8(code)-1 > len(rest) {
		return nil, nil
	}
	// Each lower bit announces a byte: four of the offset, and three of the length.
	var fields uint64
	for i := range 7 {
		if code&(1<<i) != 0 {
			fields, rest = fields|uint64(rest[0])<<(8*i), rest[1:]
		}
	}
	offset, length := fields&math.MaxUint32, cmp.Or(fields>>32, 1<<16)
	if offset+length > uint64(len(base)) {
		return nil, nil
	}
	return base[offset : offset+length], rest
}
