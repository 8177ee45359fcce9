package odb

import (
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

var errBadHeader = errors.New("its header is malformed")

func openLoose(path string) (source, error) {
	file, err := os.Open(path)
	if err != nil {
		return source{}, err
	}
	found := source{stream: inflateFile(file)}
	info, err := file.Stat()
	if err == nil {
		found.kind, found.size, err = readHeader(found.stream)
	}
	if err == nil && found.size/maxExpansion > info.Size() {
		err = errBadHeader
	}
	if err != nil {
		return source{}, errors.Join(err, found.stream.Close())
	}
	return found, nil
}

// readHeader reads "KIND SIZE" and the NUL after it, and not a byte more.
func readHeader(stream io.Reader) (plumbing.ObjectType, int64, error) {
	var header [32]byte
	for i := range header {
		if _, err := io.ReadFull(stream, header[i:i+1]); err != nil {
			return 0, 0, err
		}
		if header[i] != 0 {
			continue
		}
		name, digits, _ := strings.Cut(string(header[:i]), " ")
		kind, kindErr := plumbing.ParseObjectType(name)
		if size, err := strconv.ParseInt(digits, 10, 64); err == nil && kindErr == nil && size >= 0 {
			return kind, size, nil
		}
		break
	}
	return 0, 0, errBadHeader
}
