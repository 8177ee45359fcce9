// Package licence compares the licence of incoming code with that of the copies that we hold. Start with [Holding].
//
// It goes by upstream's own bytes, because a transform may put the old licence's header on every file.
// No acceptance is stored: once code is in, its terms are among those that we hold.
package licence

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Identify returns the SPDX id or expression of a licence's text, or "". Only the title, the
// holders' names and the layout may vary, so one added clause makes it unknown.
// The GNU licences are left out: their text does not say whether later versions apply.
func Identify(text string) string {
	switch wordingDigest(text) {
	case "ac4533640f8d3d9e", "4003e77b7d0de19a", "3a24bd172f174634", "ce804fef5118ec20": // Whole, cut short in two ways, and its notice.
		return "Apache-2.0"
	case "fd0ad3b700184692":
		return "BSD-2-Clause"
	case "ecbbd256e0edb876":
		return "BSD-3-Clause"
	case "b39a3e1d0c79e5f5", "82def1f20e50700d": // With "and/or distribute", and with the older "and".
		return "ISC"
	case "aa9626e471f65dbc":
		return "MIT"
	case "e7deb6cd251b0b52":
		return "MPL-2.0"
	case "9ddc78a5797b5008", "ce17e8c7b8f2736e": // The second ends with the addresses of zlib's authors.
		return "Zlib"
	case "9729e2a04300a73f":
		return "BSL-1.0"
	case "1e1388890dd40a72":
		return "Unlicense"
	case "6fee0e93eec9c2c9", "ac343b5e4a698dea": // Without and with Creative Commons' preface.
		return "CC0-1.0"
	case "29db53868bc774db":
		return "CC-BY-4.0"
	case "342fe583c6ef0310":
		return "0BSD"
	case "67fb7c92dfccd820":
		return "curl"
	case "50cb0d04fd4b6fd4":
		return "Apache-2.0 WITH LLVM-exception"
	case "bd3987086a0120af": // These two choices are usual for single headers.
		return "MIT OR Unlicense"
	case "107a4b6ac5af3d0e":
		return "Unlicense OR MIT-0"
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

var years = regexp.MustCompile(`\b(19|20)\d\d\b`)

// Terms returns what two licence texts share if only years, holders and layout differ.
// That is the SPDX id of one that [Identify] knows, and otherwise its words.
func Terms(text string) string {
	if id := Identify(text); id != "" {
		return id
	}
	var words []string
	for line := range strings.Lines(strings.ReplaceAll(strings.ToLower(text), "https:", "http:")) {
		inLine := strings.FieldsFunc(years.ReplaceAllString(line, ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if !namesHolder(line, inLine) {
			words = append(words, inLine...)
		}
	}
	return strings.Join(words, " ")
}

// namesHolder tells a copyright line from a sentence of the terms that wraps before the word.
func namesHolder(line string, words []string) bool {
	if len(words) == 0 || !slices.Contains([]string{"copyright", "c"}, words[0]) {
		return false
	}
	return years.MatchString(line) || strings.Contains(line, "(c)") || strings.Contains(line, "©")
}

// Title returns a licence's SPDX id, or else its first line that names no holder.
func Title(text string) string {
	if id := Identify(text); id != "" {
		return id
	}
	const longest = 70
	for line := range strings.Lines(text) {
		isNotice := years.MatchString(line) && strings.Contains(strings.ToLower(line), "copyright")
		if isNotice || Terms(line) == "" {
			continue
		}
		title := []rune(strings.Trim(line, " \t\r\n#*=/"))
		if len(title) > longest {
			return string(title[:longest]) + "..."
		}
		return string(title)
	}
	return ""
}
