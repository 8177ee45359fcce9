package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// Archive is one release of an upstream that comes as a tar or zip file. The zero Archive is none.
type Archive struct {
	Version string
	Tag     string // The tag that gave the version, if one did.
	SHA256  ID     // Of the file as it is served. It is the baseline's pin.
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
	line := "# " + archiveKey + " " + quote.Path(archive.Version) + "\tsha256=" + archive.SHA256.String()
	if archive.Tag != "" {
		line += "\ttag=" + quote.Path(archive.Tag)
	}
	return line
}

func parseArchive(text string) (archive Archive, err error) {
	cells := splitCells(text)
	if len(cells) < 2 {
		return archive, errors.New("an archive needs its version, a tab and sha256=; restore the line from git")
	}
	if archive.Version, err = unquote(cells[0]); err != nil {
		return archive, err
	}
	values, err := parseValues(cells[1:], []string{"sha256", "tag"})
	if err != nil {
		return archive, err
	}
	archive.Tag = values["tag"]
	if archive.SHA256, _ = object.ParseID(values["sha256"]); object.FormatOf(archive.SHA256) != object.SHA256 {
		return archive, fmt.Errorf("sha256=%s is not a SHA-256 of 64 digits; sha256sum prints one", quote.Path(values["sha256"]))
	}
	return archive, nil
}
