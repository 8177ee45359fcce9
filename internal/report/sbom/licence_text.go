package sbom

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// identify returns the SPDX id of a licence's text, or "". Only the title, the
// holders' names and the layout may vary, so one added clause makes it unknown.
// The GNU licences are left out: their text does not say whether later versions apply.
func identify(text string) string {
	switch wordingDigest(text) {
	case "ac4533640f8d3d9e":
		return "Apache-2.0"
	case "fd0ad3b700184692":
		return "BSD-2-Clause"
	case "ecbbd256e0edb876":
		return "BSD-3-Clause"
	case "b39a3e1d0c79e5f5":
		return "ISC"
	case "aa9626e471f65dbc":
		return "MIT"
	case "e7deb6cd251b0b52":
		return "MPL-2.0"
	}
	return ""
}

// holders matches the places within a licence where its holder is named.
var holders = sync.OnceValue(func() *regexp.Regexp {
	const name = `(?:\S+ ){1,8}?`
	return regexp.MustCompile(`(neither the name of )` + name + `(nor the names of )|(is provided by )` + name + `(as is )|` +
		`(in no event shall )` + name + `(be liable )|(third party archives copyright )` + name + `(licensed under )`)
})

func wordingDigest(text string) string {
	var words []string
	for line := range strings.Lines(strings.ReplaceAll(strings.ToLower(text), "https:", "http:")) {
		inLine := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) })
		if len(words) > 0 || !isHeading(strings.Join(inLine, " ")) {
			words = append(words, inLine...)
		}
	}
	sum := sha256.Sum256([]byte(holders().ReplaceAllString(strings.Join(words, " "), "$1$2$3$4$5$6$7$8")))
	return hex.EncodeToString(sum[:8])
}

func isHeading(line string) bool {
	namesLicence := strings.Contains(line, "license") || strings.Contains(line, "licence")
	isTitle := namesLicence && strings.Count(line, " ") < 5
	return line == "" || isTitle || line == "all rights reserved" || strings.HasPrefix(line, "copyright ") || strings.HasPrefix(line, "c ")
}
