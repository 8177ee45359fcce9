package scan

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/driftgate/driftgate/internal/catalogue"
)

// identifierIndex finds the catalogue's identifiers in a text, also under a prefix that ends in "_".
//
// Every token of the project is looked up, so that must cost next to nothing. A token is known by its last eight bytes,
// which a prefix does not change, and a table of bits turns nearly all others away before the map is asked.
type identifierIndex struct {
	filter [1 << (filterBits - 6)]uint64
	byEnd  map[uint64][]string
	isWord [256]bool
}

const filterBits, endBytes = 18, 8

func slotOf(end uint64) (word, bit uint64) {
	hash := end * 0x9e3779b97f4a7c15 >> (64 - filterBits)
	return hash >> 6, 1 << (hash & 63)
}

func newIdentifierIndex(libraries []catalogue.Library) *identifierIndex {
	index := &identifierIndex{byEnd: map[uint64][]string{}}
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$") {
		index.isWord[b] = true
	}
	for _, library := range libraries {
		for _, identifier := range library.Identifiers {
			if len(identifier) < endBytes {
				continue // The catalogue's rules forbid it.
			}
			end := binary.LittleEndian.Uint64([]byte(identifier[len(identifier)-endBytes:]))
			word, bit := slotOf(end)
			index.filter[word] |= bit
			index.byEnd[end] = append(index.byEnd[end], identifier)
		}
	}
	return index
}

// in returns each identifier that a text holds, once.
func (index *identifierIndex) in(text []byte) (found []string) {
	// A token that is long enough cannot fit between two probes, so most bytes are never looked at.
	for probe := endBytes - 1; probe < len(text); probe += endBytes {
		if !index.isWord[text[probe]] {
			continue
		}
		for probe++; probe < len(text) && index.isWord[text[probe]]; {
			probe++
		}
		end := binary.LittleEndian.Uint64(text[probe-endBytes:])
		if word, bit := slotOf(end); index.filter[word]&bit == 0 {
			continue
		}
		for _, identifier := range index.byEnd[end] {
			before, isThere := bytes.CutSuffix(text[:probe], []byte(identifier))
			if isThere && index.mayPrecede(before, identifier) && !slices.Contains(found, identifier) {
				found = append(found, identifier)
			}
		}
	}
	return found
}

func (index *identifierIndex) mayPrecede(before []byte, identifier string) bool {
	if len(before) == 0 || identifier[0] == '_' {
		return true
	}
	last := before[len(before)-1]
	return last == '_' || !index.isWord[last]
}
