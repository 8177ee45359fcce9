package service

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
)

// Shard is one share of the repositories. The zero Shard is all of them.
type Shard struct{ index, count uint64 }

// ParseShard reads "I/N". I counts from 0, as the index of a Kubernetes Job does.
// N/N is 0/N, so that counting from 1 covers every repository once too.
func ParseShard(text string) (Shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(left, 10, 32)
	count, countErr := strconv.ParseUint(right, 10, 32)
	if indexErr != nil || countErr != nil || index > count || count == 0 {
		return Shard{}, errors.New("--shard takes I/N with I from 0 to N-1, such as 0/2 and 1/2")
	}
	return Shard{index % count, count}, nil
}

// holds depends on nothing but the name, so adding a repository moves no other.
func (s Shard) holds(repo string) bool {
	sum := sha256.Sum256([]byte(strings.ToLower(repo)))
	return s.count == 0 || binary.BigEndian.Uint64(sum[:])%s.count == s.index
}
