package archive

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/driftgate/driftgate/internal/version"
)

// versionInName is numbers with dots, and then a pre-release or a patch level, the rest of a Go pseudo-version, or one letter.
const versionInName = `\d+(\.\d+)+([-.]?(alpha|beta|rc|pre|dev|post|[abp])\.?\d+\b|-(alpha|beta|rc|pre|dev)\b|-(0\.)?\d{14}-[0-9a-f]{12}|[a-z]\b)?`

// MarkVersion puts the placeholder where an archive's location has its version, which is ref or else is read from the file's name or a folder's.
func MarkVersion(location, ref string, followsTags bool) (marked, newRef string) {
	if strings.Contains(location, "{") {
		return location, ref
	}
	number := ref
	if number == "" {
		number = regexp.MustCompile(versionInName).FindString(path.Base(location))
	}
	start := 0
	if address, err := url.Parse(location); err == nil && address.Host != "" {
		start = strings.Index(location, address.Host) + len(address.Host) // An address has numbers and dots too.
	}
	if folder := versionAsFolder.FindStringSubmatch(location[start:]); number == "" && folder != nil && start > 0 {
		number = folder[1]
	}
	if number == "" || !strings.Contains(location[start:], number) {
		return location, ref
	}
	if !followsTags {
		ref = number
	}
	return location[:start] + strings.ReplaceAll(location[start:], number, version.Placeholder), ref
}

// versionAsFolder is for a file whose own name stays the same, as in download/v1.2.0/install.yaml or lib@1.2.0/lib.min.js.
// Fewer numbers may be those of an API, or of a line of releases.
var versionAsFolder = regexp.MustCompile(`[/@]v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.]+)?)/`)

// placeholder is one for a version, with what joins it to the name before it, or else to the name after it.
var placeholder = regexp.MustCompile(`[-_.@]v?\{\w+\}|^v?\{\w+\}[-_]?|\{\w+\}`)

// LastingName returns what one published file is called in every version, so that a map can name it.
func LastingName(template string) string { return placeholder.ReplaceAllString(template, "") }
