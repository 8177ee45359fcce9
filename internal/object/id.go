// Package object is git's data model without a repository behind it: ids,
// modes, trees, and snapshots that can be edited in memory. Start with
// [Snapshot], and [Walk] for its files.
package object

import (
	"crypto/sha1" //nolint:gosec // Git names its objects with SHA-1.
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
)

// Format is a repository's hash function, given as the size of its ids in bytes.
type Format uint32

// The formats that git has.
const (
	SHA1   Format = sha1.Size
	SHA256 Format = sha256.Size
)

// KnownFormat reports whether f is one of git's.
func KnownFormat(f Format) bool { return f == SHA1 || f == SHA256 }

func (f Format) String() string {
	if f == SHA256 {
		return "SHA-256"
	}
	return "SHA-1"
}

// Hasher returns a hash that has taken the header of an object; the content is to follow.
func Hasher(f Format, kind string, size int64) hash.Hash {
	var h hash.Hash
	if f == SHA256 {
		h = sha256.New()
	} else {
		h = sha1.New() //nolint:gosec // See the import.
	}
	header := append(append(make([]byte, 0, 32), kind...), ' ')
	h.Write(append(strconv.AppendInt(header, size, 10), 0))
	return h
}

// Sum returns the id of an object of the given kind: "blob", "tree", "commit" or "tag".
func (f Format) Sum(kind string, content []byte) ID {
	h := Hasher(f, kind, int64(len(content)))
	h.Write(content)
	return FromBytes(h.Sum(nil))
}

// ID names a git object. The zero ID names none.
type ID struct {
	sum    [sha256.Size]byte
	format Format
}

// FromBytes returns the id with the given 20 or 32 raw bytes.
func FromBytes[Raw string | []byte](raw Raw) ID {
	var id ID
	id.format = Format(copy(id.sum[:], raw))
	return id
}

// set is FromBytes in place. A walk makes millions of ids, and a returned one is copied twice.
func (id *ID) set(raw string) {
	*id = ID{format: Format(len(raw))}
	if id.format == SHA1 {
		copy(id.sum[:SHA1], raw[:SHA1])
	} else {
		copy(id.sum[:], raw)
	}
}

const notHex = 0xff

var hexValue = func() (table [256]byte) {
	for c := range table {
		table[c] = notHex
	}
	for value := range byte(16) {
		table["0123456789abcdef"[value]] = value
		table["0123456789ABCDEF"[value]] = value
	}
	return table
}()

// ParseID reads a full id in hexadecimal, in either case.
func ParseID(text string) (id ID, ok bool) {
	if !ParseInto(&id, text) {
		return ID{}, false
	}
	return id, true
}

// ParseInto is ParseID in place, for a million rows. After a failure, id is garbage.
func ParseInto(id *ID, text string) bool {
	if len(text) != 2*int(SHA1) && len(text) != 2*int(SHA256) {
		return false
	}
	*id = ID{format: Format(len(text) / 2)}
	var seen byte
	sum := id.sum[:len(text)/2]
	for i := range sum {
		high, low := hexValue[text[2*i]], hexValue[text[2*i+1]]
		seen |= high | low
		sum[i] = high<<4 | low
	}
	return seen != notHex
}

// Raw returns the bytes of an id.
func Raw(id *ID) []byte { return id.sum[:id.format] }

// FormatOf returns the hash function that made an id.
func FormatOf(id ID) Format { return id.format }

// Short abbreviates an id for people.
func Short(id ID) string {
	text := id.String()
	return text[:min(len(text), 12)]
}

// IsZero reports whether id names no object.
func (id ID) IsZero() bool { return id.format == 0 }

// String returns the id in hexadecimal, or "-" for the zero ID.
func (id ID) String() string {
	if id.IsZero() {
		return "-"
	}
	var digits [2 * SHA256]byte
	return string(hex.AppendEncode(digits[:0], Raw(&id)))
}

// GobEncode lets package gob save an id.
func (id ID) GobEncode() ([]byte, error) { return Raw(&id), nil }

// GobDecode is the reverse of [ID.GobEncode].
func (id *ID) GobDecode(raw []byte) error {
	*id = FromBytes(raw)
	return nil
}
