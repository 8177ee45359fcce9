package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/driftgate/driftgate/internal/archive"
	"github.com/driftgate/driftgate/internal/object"
)

func must(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, what string, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("%s: got the error %v, want one with %q", what, err, says)
	}
}

// member is an entry of an archive. The text of a link is its target.
type member struct {
	name, text string
	mode       fs.FileMode
	kind       byte
}

func file(name string) member { return member{name, "a\n", 0o644, tar.TypeReg} }

var (
	sample = []member{
		{"core/", "", fs.ModeDir | 0o755, tar.TypeDir}, file("core/a.c"),
		{"core/bin/run", "run\n", 0o755, tar.TypeReg}, {"core/link", "a.c", fs.ModeSymlink | 0o777, tar.TypeSymlink},
	}
	sampleFiles = []string{"a.c 100644 a\n", "bin/run 100755 run\n", "link 120000 a.c"}
)

// sampleInBzip2 is kept as bytes, since Go cannot write that format.
const sampleInBzip2 = "QlpoOTFBWSZTWThol/kAAKj7gMmQEABAAfeABMJ6LZ4ACCggAJKI1TRpiGjQBpoaM1BFQSGg9TR6gek0A0z8ZYm4Jl8EWMY6EFKFfTxrDaNd8oOxvUSANMZBAyZVLhC5gK2taauBdTCIc4zvoTeSnKYSFspAnymQRAocG8R+3WZSKI6Ewl1YMWkZZ8kQ/i7kinChIHDRL/I="

func tarOf(tb testing.TB, members ...member) []byte {
	tb.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range members {
		header := &tar.Header{Name: m.name, Typeflag: m.kind, Mode: int64(m.mode.Perm()), Linkname: m.text}
		if m.kind == tar.TypeReg {
			header.Linkname, header.Size = "", int64(len(m.text))
		}
		must(tb, w.WriteHeader(header))
		_, err := io.WriteString(w, m.text[:header.Size])
		must(tb, err)
	}
	must(tb, w.Close())
	return out.Bytes()
}

func zipOf(tb testing.TB, members ...member) []byte {
	tb.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name}
		header.SetMode(m.mode)
		content, err := w.CreateHeader(header)
		must(tb, err)
		_, err = io.WriteString(content, m.text)
		must(tb, err)
	}
	must(tb, w.Close())
	return out.Bytes()
}

func samples(tb testing.TB) map[string][]byte {
	tb.Helper()
	plain := tarOf(tb, sample...)
	var inGzip, inXZ, inZstd bytes.Buffer
	xzWriter, xzErr := xz.WriterConfig{DictCap: 4096}.NewWriter(&inXZ)
	zstdWriter, zstdErr := zstd.NewWriter(&inZstd)
	inBzip2, err := base64.StdEncoding.DecodeString(sampleInBzip2)
	must(tb, xzErr, zstdErr, err)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&inGzip), xzWriter, zstdWriter} {
		_, err := w.Write(plain)
		must(tb, err, w.Close())
	}
	return map[string][]byte{"tar": plain, "gz": inGzip.Bytes(), "xz": inXZ.Bytes(), "zst": inZstd.Bytes(), "bz2": inBzip2, "zip": zipOf(tb, sample...)}
}

// read describes each file by its path, its mode and its content.
func read(packed []byte) (files []string, err error) {
	var contents [][]byte
	entries, err := archive.Read(bytes.NewReader(packed), int64(len(packed)), func(r io.Reader, size int64) (int, error) {
		content, err := io.ReadAll(io.LimitReader(r, size))
		contents = append(contents, content)
		return len(contents) - 1, err
	})
	for _, e := range entries {
		files = append(files, fmt.Sprintf("%s %s %s", e.Path, e.Mode, contents[e.Content]))
	}
	return files, err
}

func TestEachFormatGivesTheSameFiles(t *testing.T) {
	t.Parallel()
	for name, packed := range samples(t) {
		if got, err := read(packed); err != nil || !slices.Equal(got, sampleFiles) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

// A part of a release would read as one that has deleted the rest.
func TestATruncatedArchiveGivesAllFilesOrNone(t *testing.T) {
	t.Parallel()
	for name, packed := range samples(t) {
		for length := range len(packed) {
			if got, err := read(packed[:length]); err == nil && !slices.Equal(got, sampleFiles) {
				t.Errorf("%s, cut to %d bytes: got %q", name, length, got)
				break
			}
		}
	}
}

// A tar that dies in a pipe leaves a sound gzip file, and so does a download that ends between two of its members.
func TestATarThatIsCutInsideItsCompressionIsRefused(t *testing.T) {
	t.Parallel()
	const firstFile = 1024
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(tarOf(t, file("a"), file("b"))[:firstFile])
	must(t, err, w.Close())
	_, err = read(packed.Bytes())
	wantError(t, "one file of two", err, "damaged")
}

// BSD tar fills the last block with zeros when it writes to a pipe, after the compression.
func TestPaddingIsIgnored(t *testing.T) {
	t.Parallel()
	for name, packed := range samples(t) {
		if got, err := read(append(packed, make([]byte, 512)...)); err != nil || !slices.Equal(got, sampleFiles) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsNoFileIsPassedOver(t *testing.T) {
	t.Parallel()
	for name, packed := range map[string][]byte{
		"GNU's folder list": tarOf(t, member{name: "top/", kind: 'D'}, file("top/a")),
		"a volume label":    tarOf(t, member{name: "Release", kind: 'V'}, file("top/a")),
	} {
		if got, err := read(packed); !slices.Equal(got, []string{"a 100644 a\n"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOnlyASingleTopFolderIsStripped(t *testing.T) {
	t.Parallel()
	for names, want := range map[string]string{
		"top/sub/a top/sub/b": "sub/a sub/b", "./top/a ./top/b": "a b", "./a ./b": "a b",
		"a": "a", "top/a b": "top/a b", "top/a top2/a": "top/a top2/a", "top//a .//top/b": "a b",
		"x.org/m/v2@v2.0.1/d/a x.org/m/v2@v2.0.1/d/b": "d/a d/b", "top/m@v1.0.0/a top/b": "m@v1.0.0/a b",
	} {
		var members []member
		for name := range strings.FieldsSeq(names) {
			members = append(members, file(name))
		}
		for _, packed := range [][]byte{tarOf(t, members...), zipOf(t, members...)} {
			if got, err := read(packed); strings.ReplaceAll(strings.Join(got, " "), " 100644 a\n", "") != want {
				t.Errorf("%s: got %q, %v", names, got, err)
			}
		}
	}
}

func TestHardLinksAndBackslashes(t *testing.T) {
	t.Parallel()
	want := []string{"a 100644 a\n", "sub/b 100644 a\n"}
	for _, packed := range [][]byte{
		tarOf(t, file("./top/a"), member{"./top/sub/b", "./top/a", 0o644, tar.TypeLink}),
		zipOf(t, member{name: `top\`}, file(`top\a`), file(`top\sub\b`)),
	} {
		if got, err := read(packed); !slices.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestANameThatIsNotUTF8IsInTheCodePageOfZip(t *testing.T) {
	t.Parallel()
	if got, err := read(zipOf(t, file("caf\x82.c"), file("né.c"))); !slices.Equal(got, []string{"café.c 100644 a\n", "né.c 100644 a\n"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEntriesThatAreRefused(t *testing.T) {
	t.Parallel()
	for says, cases := range map[string][][]member{
		"is not a safe path":             {{file("../a")}, {file("top/../../a")}, {file("/a")}, {file("C:/a")}, {file("top/.git/config")}, {file(".GIT/config")}},
		"is in it twice":                 {{file("a"), {"./a", "b\n", 0o644, tar.TypeReg}}, {file("a"), file("a")}},
		"is both a file and a directory": {{file("a"), file("a/b")}, {file("core/link/sub/b"), sample[3]}},
		"is a device or a pipe":          {{{"a", "", fs.ModeDevice, tar.TypeBlock}}, {{"a", "", fs.ModeNamedPipe, tar.TypeFifo}}},
		"it holds no file":               {nil, sample[:1]},
	} {
		for _, members := range cases {
			for _, packed := range [][]byte{tarOf(t, members...), zipOf(t, members...)} {
				_, err := read(packed)
				wantError(t, fmt.Sprint(members), err, says)
			}
		}
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	t.Parallel()
	var hugeTar, hugeZip bytes.Buffer
	must(t, tar.NewWriter(&hugeTar).WriteHeader(&tar.Header{Name: "a", Size: archive.MaxUnpacked + 1}))
	w := zip.NewWriter(&hugeZip)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: 1 << 63})
	must(t, err, w.Close())
	badSum := samples(t)["gz"]
	badSum[len(badSum)-8]++
	for name, c := range map[string]struct {
		packed []byte
		says   string
	}{
		"no bytes":           {nil, "no tar"},
		"a web page":         {[]byte("<html>Sign in</html>"), "no tar"},
		"a huge tar entry":   {hugeTar.Bytes(), "past the limit"},
		"a huge zip entry":   {hugeZip.Bytes(), "past the limit"},
		"gzip's checksum":    {badSum, "damaged"},
		"zip's checksum":     {bytes.Replace(zipOf(t, sample...), []byte("run\n"), []byte("ruin"), 1), "damaged"},
		"a link to nothing":  {tarOf(t, member{"b", "a", 0o644, tar.TypeLink}, file("a")), "does not come before it"},
		"a link over a file": {tarOf(t, file("a"), member{"b", "b\n", 0o644, tar.TypeReg}, member{"b", "a", 0o644, tar.TypeLink}), "is in it twice"},
		"a link that leaves": {tarOf(t, file("a"), member{"../b", "a", 0o644, tar.TypeLink}), "is not a safe path"},
	} {
		_, err := read(c.packed)
		wantError(t, name, err, c.says)
	}
}

func TestAFaultOfTheSinkIsNotBlamedOnTheArchive(t *testing.T) {
	t.Parallel()
	packed, full := tarOf(t, sample...), errors.New("the disk is full")
	_, err := archive.Read(bytes.NewReader(packed), int64(len(packed)), func(io.Reader, int64) (int, error) { return 0, full })
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

// Whatever is accepted must fit into a git tree.
func FuzzRead(f *testing.F) {
	for _, packed := range samples(f) {
		f.Add(packed)
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		entries, err := archive.Read(bytes.NewReader(packed), int64(len(packed)), func(r io.Reader, size int64) (int, error) {
			if size < 0 || size > archive.MaxUnpacked {
				t.Errorf("the sink was offered %d bytes", size)
			}
			_, err := io.CopyN(io.Discard, r, min(size, 1<<20))
			return 0, err
		})
		if (err == nil) == (len(entries) == 0) {
			t.Errorf("got %d entries and %v", len(entries), err)
		}
		for i, e := range entries {
			clashes := func(other archive.Entry) bool {
				return strings.HasPrefix(other.Path+"/", e.Path+"/") || strings.HasPrefix(e.Path, other.Path+"/")
			}
			if !object.ValidPath(e.Path) || slices.ContainsFunc(entries[:i], clashes) {
				t.Errorf("accepted %q", e.Path)
			}
		}
	})
}

// FuzzEntryNames packs sound archives, since few random bytes get as far as a name.
func FuzzEntryNames(f *testing.F) {
	for _, names := range [][2]string{{"top/a", "top/d/b"}, {"./a", "a"}, {"a", "a/b"}, {"top/../a", "b"}, {"/a", "top/.git/x"}, {"c:/a", `a\b`}, {"top/.GIT", "top//a"}} {
		f.Add(names[0], names[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		isPackable := func(name string) bool {
			isFolder := strings.TrimRight(name, `/\`) != name
			return name != "" && len(name) < 1000 && !isFolder && !strings.Contains(name, "\x00")
		}
		if !isPackable(first) || !isPackable(second) {
			return
		}
		members := []member{{first, "1", 0o644, tar.TypeReg}, {second, "2", 0o644, tar.TypeReg}}
		for _, packed := range [][]byte{tarOf(t, members...), zipOf(t, members...)} {
			files, err := read(packed)
			if err != nil {
				continue
			}
			if len(files) != 2 {
				t.Fatalf("got %q", files)
			}
			a, b := strings.TrimSuffix(files[0], " 100644 1"), strings.TrimSuffix(files[1], " 100644 2")
			if object.Within(a, b) || object.Within(b, a) {
				t.Errorf("%q and %q cannot both be files", a, b)
			}
			for path, name := range map[string]string{a: first, b: second} {
				isInside := fs.ValidPath(strings.ToValidUTF8(path, "?")) && !strings.HasPrefix(name, "/")
				if !isInside || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
					t.Errorf("accepted %q as %q", name, path)
				}
			}
		}
	})
}

func TestOnlyWhatIsNoArchiveIsTakenAsOneFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, content string
		isTaken       bool
	}{
		{"install.yaml", "kind: Thing\n", true},
		{"configure", "#!/bin/sh\n", true},
		{"index.html", "<!DOCTYPE html>\n", true},
		{"lib.min.js", "<!DOCTYPE html>\n", false},
		{"core.tar.gz", "Too many requests\n", false},
		{"core.7z", "7z\xbc\xaf", false},
		{"download", "\x1f\x8b\x08", false},
		{"", "Too many requests\n", false},
		{"install.yaml", "", false},
	} {
		entries, err := archive.Unpack(strings.NewReader(c.content), int64(len(c.content)), c.name, func(io.Reader, int64) (int, error) { return 1, nil })
		if isTaken := err == nil && len(entries) == 1 && entries[0].Path == c.name; isTaken != c.isTaken {
			t.Errorf("%q as %s: got %v and %v", c.content, c.name, entries, err)
		}
	}
}
