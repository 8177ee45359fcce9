// Package archive gets tar and zip files, and reads them as streams. Nothing is unpacked to disk.
//
// Start with [Fetcher.Get] for the file, and [Read] for its entries.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/charmap"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// The limits. They stop a small archive that unpacks without end.
const (
	MaxBytes    = 1 << 30 // Of the archive itself.
	MaxUnpacked = 2 << 30
	MaxEntries  = 500_000
)

// How the formats start. A plain tar file has no such mark.
const (
	zipMagic, emptyZipMagic = "PK\x03\x04", "PK\x05\x06"
	gzipMagic, bzip2Magic   = "\x1f\x8b", "BZh"
	xzMagic, zstdMagic      = "\xfd7zXZ", "\x28\xb5\x2f\xfd"
)

var magics = []string{zipMagic, emptyZipMagic, gzipMagic, bzip2Magic, xzMagic, zstdMagic}

// Sink takes the content of one file, and returns a number by which an [Entry] refers to it.
type Sink func(content io.Reader, size int64) (int, error)

// Read passes each file's content to a sink, and returns the files. The top folder that they share is taken off their paths.
func Read(file io.ReaderAt, size int64, sink Sink) ([]Entry, error) {
	l := &listing{sink: sink, byPath: map[string]int{}}
	stream := bufio.NewReader(io.NewSectionReader(file, 0, size))
	start, _ := stream.Peek(6) // A shorter file is no archive, which the tar reader says.
	var err error
	if magic := string(start); strings.HasPrefix(magic, zipMagic) || strings.HasPrefix(magic, emptyZipMagic) {
		err = l.readZip(file, size)
	} else {
		err = l.readCompressed(stream, magic)
	}
	if err != nil {
		return nil, err
	}
	return l.finish()
}

func (l *listing) readCompressed(stream io.Reader, magic string) (err error) {
	switch {
	case strings.HasPrefix(magic, gzipMagic):
		stream, err = gzip.NewReader(stream)
	case strings.HasPrefix(magic, bzip2Magic):
		stream = bzip2.NewReader(stream)
	case strings.HasPrefix(magic, xzMagic):
		stream, err = xz.NewReader(stream)
	case strings.HasPrefix(magic, zstdMagic):
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err == nil {
			defer decoder.Close()
			stream = decoder
		}
	default:
		return l.readTar(stream)
	}
	if err != nil {
		return damaged(err)
	}
	limited := &io.LimitedReader{R: stream, N: maxStream}
	if err = l.readTar(limited); err != nil {
		return err
	}
	// The checksum of the compression comes last.
	if _, err := io.Copy(io.Discard, limited); err != nil && !isPadding(err) {
		return damaged(err)
	}
	if limited.N == 0 {
		return errTooLarge
	}
	return nil
}

// isPadding reports bytes after the last checksum, such as the zeros that BSD tar adds when it writes to a pipe.
func isPadding(err error) bool {
	const afterBzip2 = bzip2.StructuralError("bad magic value in continuation file")
	return errors.Is(err, gzip.ErrHeader) || errors.Is(err, afterBzip2) || errors.Is(err, zstd.ErrMagicMismatch)
}

// maxStream leaves room for the headers and the padding.
const maxStream = MaxUnpacked + MaxEntries*2048

// endMarked shows that a tar file was cut between two entries, which no checksum does if it was compressed afterwards.
// The tar reader stops at the end marker, so it meets the end of the file only if that is missing.
type endMarked struct{ io.Reader }

func (e endMarked) Read(buffer []byte) (int, error) {
	n, err := e.Reader.Read(buffer)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func damaged(err error) error {
	return fmt.Errorf("it is damaged, cut short, or no tar (plain, gz, xz, bz2, zst) or zip file (%s); try again, and check that the location names the archive itself", quote.Line(err.Error()))
}

func (l *listing) readTar(stream io.Reader) error {
	reader := tar.NewReader(endMarked{stream})
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		if err := l.addFromTar(header, reader); err != nil {
			return err
		}
	}
}

func (l *listing) addFromTar(header *tar.Header, content io.Reader) error {
	const volumeLabel = 'V'
	switch header.Typeflag {
	case tar.TypeXGlobalHeader, volumeLabel:
		return l.count(0)
	case tar.TypeLink:
		return l.addLink(header.Name, header.Linkname)
	case tar.TypeSymlink:
		return l.add(header.Name, fs.ModeSymlink, strings.NewReader(header.Linkname), int64(len(header.Linkname)))
	}
	return l.add(header.Name, header.FileInfo().Mode(), content, header.Size)
}

func (l *listing) readZip(file io.ReaderAt, size int64) error {
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return damaged(err)
	}
	for _, entry := range reader.File {
		content, err := entry.Open()
		if err != nil {
			return damaged(err)
		}
		// Some tools on Windows write their own separator.
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		// The format's own code page. Many tools write UTF-8 without the flag for it, so the bytes decide.
		if !utf8.ValidString(name) {
			name, _ = charmap.CodePage437.NewDecoder().String(name) // It has a letter for every byte.
		}
		if err := l.add(name, entry.Mode(), content, int64(min(entry.UncompressedSize64, MaxUnpacked+1))); err != nil {
			return err
		}
		// Only the end of an entry shows whether its checksum and its size are right.
		if _, err := io.Copy(io.Discard, io.LimitReader(content, 1)); err != nil {
			return damaged(err)
		}
	}
	return nil
}

// Entry is a file of an archive.
type Entry struct {
	Path    string
	Mode    object.Mode
	Content int // What the sink returned.
}

// listing gathers the entries, and refuses what no git tree could hold.
type listing struct {
	sink     Sink
	entries  []Entry
	byPath   map[string]int
	seen     int
	unpacked int64
}

var errTooLarge = fmt.Errorf("it is past the limit of %d GiB unpacked or %d entries; use a smaller archive, or the project's git repository", MaxUnpacked>>30, MaxEntries)

func (l *listing) count(size int64) error {
	l.seen++
	if l.seen > MaxEntries || size > MaxUnpacked-l.unpacked {
		return errTooLarge
	}
	l.unpacked += size
	return nil
}

func (l *listing) add(name string, mode fs.FileMode, content io.Reader, size int64) error {
	if err := l.count(size); err != nil {
		return err
	}
	if mode.IsDir() || strings.HasSuffix(name, "/") {
		return nil
	}
	entry := Entry{Mode: object.Regular}
	switch {
	case mode.Type() == fs.ModeSymlink:
		entry.Mode = object.Symlink
	case !mode.IsRegular():
		return refusal(name, "is a device or a pipe")
	case mode&0o100 != 0:
		entry.Mode = object.Executable
	}
	checked := &errorRecorder{Reader: content}
	var err error
	entry.Content, err = l.sink(checked, size)
	if checked.fault != nil {
		return damaged(checked.fault)
	}
	if err != nil {
		return err
	}
	return l.place(name, entry)
}

// errorRecorder tells a fault of the archive from one of the sink.
type errorRecorder struct {
	io.Reader
	fault error
}

func (f *errorRecorder) Read(buffer []byte) (int, error) {
	n, err := f.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		f.fault = err
	}
	return n, err
}

func (l *listing) addLink(name, target string) error {
	original, found := l.byPath[withoutDots(target)]
	if !found {
		return refusal(name, "is a hard link to a file that does not come before it")
	}
	return errors.Join(l.place(name, l.entries[original]), l.count(0))
}

// withoutDots takes out the "." parts, which tar writes for the folder that it is run in, and doubled slashes.
func withoutDots(name string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == "." || part == "" }), "/")
}

// place lists an entry under a name.
func (l *listing) place(name string, entry Entry) error {
	entry.Path = withoutDots(name)
	hasDrive := len(entry.Path) > 2 && entry.Path[1:3] == ":/"
	isAbsolute := strings.HasPrefix(name, "/") || hasDrive
	switch _, taken := l.byPath[entry.Path]; {
	case !object.ValidPath(entry.Path), isAbsolute, len(entry.Path) > object.MaxFolderPath:
		return refusal(name, `is not a safe path: it is absolute or too long, or has ".." or ".git" in it`)
	case taken:
		return refusal(name, "is in it twice")
	}
	l.byPath[entry.Path] = len(l.entries)
	l.entries = append(l.entries, entry)
	return nil
}

func refusal(name, fault string) error {
	return fmt.Errorf("its entry %.200s %s; ask its makers for a sound archive, or use their git repository", quote.Always(name), fault)
}

// isFromFinder reports what macOS puts beside the top folder, which would keep that from being stripped.
func isFromFinder(entry Entry) bool {
	top, _, isBelow := strings.Cut(entry.Path, "/")
	if isBelow {
		return top == "__MACOSX"
	}
	return strings.HasPrefix(top, "._")
}

func (l *listing) finish() ([]Entry, error) {
	l.entries = slices.DeleteFunc(l.entries, isFromFinder)
	if len(l.entries) == 0 {
		return nil, errors.New("it holds no file; check that the location names the archive itself")
	}
	for _, entry := range l.entries {
		for folder := object.Parent(entry.Path); folder != ""; folder = object.Parent(folder) {
			if _, isFile := l.byPath[folder]; isFile {
				return nil, refusal(folder, "is both a file and a directory")
			}
		}
	}
	top := l.top()
	for i := range l.entries {
		l.entries[i].Path = l.entries[i].Path[len(top):]
	}
	return l.entries, nil
}

var (
	// A Go module's zip has its version several folders down, where no map could follow it from one release to the next.
	goModuleRoot = regexp.MustCompile(`^[^@]+@v\d+\.\d+\.\d+[^/]*/`)
	firstFolder  = regexp.MustCompile(`^[^/]+/`)
)

// top returns the folder that only wraps the files, with its slash, or "".
func (l *listing) top() string {
	for _, shape := range []*regexp.Regexp{goModuleRoot, firstFolder} {
		top := shape.FindString(l.entries[0].Path)
		if top != "" && !slices.ContainsFunc(l.entries, func(entry Entry) bool { return !strings.HasPrefix(entry.Path, top) }) {
			return top
		}
	}
	return ""
}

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
