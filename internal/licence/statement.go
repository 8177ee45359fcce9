package licence

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// statement is what a file says of its own licence. The zero statement is nothing.
type statement struct {
	name    string // An SPDX expression or, from prose, a name such as "GPL-2.0" or "GPL".
	isProse bool
}

// headBytes is how much of a file is searched for its statement.
const headBytes = 4 << 10

// statedBy reads the start of a file. One that cannot be read states nothing: its plan has a step for that.
func statedBy(files drift.Snapshot, file drift.File) statement {
	if !file.IsRegular() {
		return statement{}
	}
	head, _ := object.Beginning(files, file, headBytes)
	if expression := spdxLine(head); expression != "" {
		return statement{name: expression}
	}
	name := namedInProse(string(head), false)
	return statement{name: name, isProse: name != ""}
}

// spdxLine returns the expression of a text's first SPDX line. After code or a quote, the tag is about some other file.
func spdxLine(text []byte) string {
	before, rest, _ := bytes.Cut(text, []byte("SPDX-License-"+"Identifier:"))
	if bytes.ContainsAny(before[bytes.LastIndexByte(before, '\n')+1:], "\"`=") {
		return ""
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return quote.LogLine(strings.Join(strings.Fields(strings.Trim(string(line), " \t\r*/->")), " "))
}

// restrictive lists the well-known terms that ask for more than credit, by the words that their notices use.
var restrictive = []struct{ words, name string }{
	{"affero general public license", "AGPL"}, {"agpl", "AGPL"},
	{"lesser general public license", "LGPL"}, {"library general public license", "LGPL"}, {"lgpl", "LGPL"},
	{"general public license", "GPL"}, {"gpl", "GPL"},
	{"mozilla public license", "MPL"}, {"eclipse public license", "EPL"}, {"european union public license", "EUPL"},
	{"common development and distribution license", "CDDL"}, {"business source license", "BUSL"},
	{"server side public license", "SSPL"}, {"elastic license", "Elastic"}, {"functional source license", "FSL"},
	{"commons clause", "Commons-Clause"}, {"polyform", "PolyForm"},
	{"attribution noncommercial", "CC-BY-NC"}, {"attribution sharealike", "CC-BY-SA"},
	{"non commercial use", "non-commercial"}, {"noncommercial use", "non-commercial"},
	{"proprietary and confidential", "proprietary"}, {"confidential and proprietary", "proprietary"},
}

// keywords has a part of each entry of restrictive. Most files have none, and need no closer look.
var keywords = []string{"public", "gpl", "distribution", "source", "elastic", "clause", "polyform", "attribution", "commercial", "proprietary",
	" mpl", " epl", "eupl", "cddl", "busl", "sspl"}

var (
	spellings = strings.NewReplacer("licence", "license", "gplv", "gpl v", "gpl2", "gpl 2", "gpl3", "gpl 3")
	// These are too short to count as anything but the value of a label.
	shortNames = strings.NewReplacer(" license mpl ", " license mozilla public license ", " license epl ", " license eclipse public license ",
		" license eupl ", " license european union public license ", " license cddl ", " license common development and distribution license ",
		" license busl ", " license business source license ", " license sspl ", " license server side public license ")
	label         = regexp.MustCompile(` license (is )?(the )?(gnu )?$`)
	toolException = regexp.MustCompile(` special exception (\S+ ){0,40}?(autoconf|automake|libtool|bison|tex) `)
	versionNumber = regexp.MustCompile(`^(?: (?:version |v ?)?| (?:\S+ ){1,10}?version )(\d)(?: (\d))? `)
)

// namedInProse returns the first restrictive licence that a text puts itself under, or "". A mere mention does not
// count: outside a licence file, the name must follow words such as "under the terms of" or "License:", or head the text in full.
func namedInProse(text string, isLicenceFile bool) string {
	text = strings.ToLower(text)
	if !slices.ContainsFunc(keywords, func(word string) bool { return strings.Contains(text, word) }) {
		return ""
	}
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := " " + spellings.Replace(strings.Join(strings.FieldsFunc(text, isGap), " ")) + " "
	words = shortNames.Replace(words)
	if !isLicenceFile && toolException.MatchString(words) {
		return "" // What Autotools and Bison generate takes the licence of its project.
	}
	const heading, leadIn = 150, 60
	first, name := len(words), ""
	for _, terms := range restrictive {
		at := strings.Index(words, " "+terms.words+" ")
		if at < 0 || at >= first {
			continue
		}
		lead := words[max(0, at-leadIn) : at+1]
		binds := slices.ContainsFunc([]string{" under ", " subject to ", " governed by ", " terms of "}, func(phrase string) bool {
			return strings.Contains(lead, phrase)
		})
		rest := words[at+1+len(terms.words):]
		isLabelled := label.MatchString(lead) && !strings.HasPrefix(rest, " compatib")
		isInFull := strings.Contains(terms.words, " ")
		isTitle := isInFull && at < heading
		if !binds && !isLabelled && !isTitle && !isLicenceFile {
			continue
		}
		first, name = at, terms.name
		if number := versionNumber.FindStringSubmatch(rest); number != nil {
			name += "-" + number[1] + "." + (number[2] + "0")[:1]
		}
	}
	return name
}

// agrees reports whether two statements name one licence. Prose is less exact than an SPDX line, and may lack the version.
func (s statement) agrees(other statement) bool {
	switch {
	case s.name == "", other.name == "":
		return false
	case !s.isProse && !other.isProse:
		return s.name == other.name
	}
	return strings.HasPrefix(s.name, other.name) || strings.HasPrefix(other.name, s.name)
}

func (s statement) String() string {
	if s.name == "" {
		return "none"
	}
	return quote.Always(s.name)
}

var permissiveIDs = strings.Fields("0BSD Apache-2.0 BlueOak-1.0.0 BSD-1-Clause BSD-2-Clause BSD-2-Clause-Patent BSD-3-Clause BSD-3-Clause-Clear " +
	"BSL-1.0 CC0-1.0 curl FSFAP ISC Libpng libpng-2.0 MIT MIT-0 NCSA PostgreSQL PSF-2.0 Unicode-3.0 Unlicense X11 Zlib")

// isPermissive reports whether an SPDX expression lets us choose terms that ask for little more than credit.
func isPermissive(expression string) bool {
	expression = strings.NewReplacer("(", "", ")", "", " WITH LLVM-exception", "").Replace(expression)
	for part := range strings.SplitSeq(expression, " AND ") {
		choices := strings.Split(part, " OR ")
		if !slices.ContainsFunc(choices, func(id string) bool { return slices.Contains(permissiveIDs, id) }) {
			return false
		}
	}
	return true
}
