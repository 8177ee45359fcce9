package archive

import (
	"archive/tar"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
)

var (
	// packedName also has the formats that cannot be read, so that those are refused and not taken for the file itself.
	packedName = regexp.MustCompile(`(?i)\.(tar|zip|z|t?gz|t?bz2?|t?xz|t?zstd?|t?lz|lzma|lz4|7z|rar|crate|whl|deb|rpm)$`)
	pageName   = regexp.MustCompile(`(?i)\.(x?html?|md|markdown|vue|svelte|xml|svg|tm?pl|j2|hbs)$`)
)

// HasPackedName reports whether a location ends as that of an archive does.
func HasPackedName(location string) bool { return packedName.MatchString(location) }

// Unpack is [Read] for a file that need not be an archive. One that neither its name nor its first bytes show as such is
// its own only entry, under that name. Without a name, it must be an archive.
func Unpack(file io.ReaderAt, size int64, name string, sink Sink) ([]Entry, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, 512))
	if err != nil {
		return nil, err
	}
	_, tarErr := tar.NewReader(io.NewSectionReader(file, 0, size)).Next()
	isPacked := tarErr == nil || slices.ContainsFunc(magics, func(magic string) bool { return strings.HasPrefix(string(start), magic) })
	switch {
	case isPacked, HasPackedName(name), !object.ValidPath(name), size == 0:
		return Read(file, size, sink)
	case strings.HasPrefix(http.DetectContentType(start), "text/html") && !pageName.MatchString(name):
		// A login, an error, or a forge's view of the file.
		return nil, errors.New("it is a web page; check that the location names the archive or the raw file itself")
	}
	content, err := sink(io.NewSectionReader(file, 0, size), size)
	return []Entry{{Path: name, Mode: object.Regular, Content: content}}, err
}
