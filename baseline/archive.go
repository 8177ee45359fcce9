package baseline

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Archive is one release of an upstream that comes as a tar or zip file, or as one published file. The zero Archive is none.
type Archive struct {
	Version string
	Tag     string // The tag that gave the version, if one did.
	SHA256  ID     // Of the file as it is served. It is the baseline's pin.
	// Files identifies the unpacked files, and so survives repacking; see [Archive.FilesOf]. Version 2 of the baseline has none.
	Files string
	// Location is the config's archive as it was when the release was pinned. Version 2 has none.
	Location string
}

// FilesOf returns what Files is if the archive unpacks to a tree: the tree's id, and check digits.
// Those cover the version and the hash too, and so show when one of them was edited by hand.
func (a Archive) FilesOf(tree ID) string {
	sum := sha256.Sum256([]byte(a.Version + " " + a.SHA256.String() + " " + tree.String()))
	return fmt.Sprintf("%s-%x", tree, sum[:4])
}

// HasFilesOf reports whether two archives are known to be one release, although it may have been packed again.
func (a Archive) HasFilesOf(other Archive) bool {
	tree, _, hasTree := strings.Cut(a.Files, "-")
	return a.SHA256 == other.SHA256 || (hasTree && strings.HasPrefix(other.Files, tree+"-"))
}

// IsPinnedBy reports whether a baseline that names pinned needs no new pin for this archive.
// The locations may differ, and either may lack Files, as a baseline of version 2 does.
func (a Archive) IsPinnedBy(pinned Archive) bool {
	a.Files, a.Location = cmp.Or(a.Files, pinned.Files), pinned.Location
	pinned.Files = cmp.Or(pinned.Files, a.Files)
	return a == pinned
}

// Archive returns the release that the rows were last brought to, or the zero Archive if the pin is a commit.
func (b *Baseline) Archive() Archive {
	if b.archive.SHA256 != b.pin {
		return Archive{}
	}
	return b.archive
}

// WithArchive returns the baseline pinned to a release. The zero Archive changes nothing.
func (b *Baseline) WithArchive(archive Archive) *Baseline {
	if archive == (Archive{}) {
		return b
	}
	next := *b
	next.archive, next.pin = archive, archive.SHA256
	return &next
}

// PinAsRef returns the value of --ref that stays at the pin. It is "" where the pin is all zeros, and so names nothing.
func (b *Baseline) PinAsRef() string {
	if strings.Trim(b.pin.String(), "0") == "" {
		return ""
	}
	return cmp.Or(b.Archive().Version, object.Short(b.pin))
}

func (b *Baseline) pinLine() string {
	archive := b.Archive()
	if archive == (Archive{}) {
		return "# " + pinKey + " " + b.pin.String()
	}
	return "# " + archiveKey + " " + quote.Path(archive.Version) + valueCell("sha256", archive.SHA256.String()) +
		valueCell("tag", archive.Tag) + valueCell("files", archive.Files) + valueCell("from", archive.Location)
}

func parseArchive(text string) (archive Archive, err error) {
	cells := splitCells(text)
	if len(cells) < 2 {
		return archive, errors.New("an archive needs its version, a tab and sha256=; restore the line from git")
	}
	if archive.Version, err = unquote(cells[0]); err != nil {
		return archive, err
	}
	values, err := parseValues(cells[1:], []string{"sha256", "tag", "files", "from"})
	if err != nil {
		return archive, err
	}
	archive.Tag, archive.Files, archive.Location = values["tag"], values["files"], values["from"]
	archive.SHA256, _ = object.ParseID(values["sha256"])
	if object.FormatOf(archive.SHA256) != object.SHA256 {
		return archive, fmt.Errorf("sha256=%s is not a SHA-256 of 64 digits; sha256sum prints one", quote.Path(values["sha256"]))
	}
	return archive, nil
}
