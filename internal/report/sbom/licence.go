package sbom

import (
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/task"
)

// licences returns the terms of what we hold, which a pick or a decline can make others than the pin's.
func licences(copies *task.Judged) (*cdx.Licenses, error) {
	held, err := commits.Holding(copies.Side)
	if err != nil {
		return nil, err
	}
	names, err := held.Licences()
	return choices(names), err
}

// choices gives an id or an expression only where SPDX is sure to know it.
// CycloneDX allows an expression only by itself.
func choices(found []string) *cdx.Licenses {
	if len(found) == 0 {
		return nil
	}
	var list cdx.Licenses
	for _, name := range found {
		switch {
		case isKnownID(name):
			list = append(list, cdx.LicenseChoice{License: &cdx.License{ID: name}})
		case len(found) == 1 && isKnownExpression(name):
			list = append(list, cdx.LicenseChoice{Expression: name})
		default:
			list = append(list, cdx.LicenseChoice{License: &cdx.License{Name: name}})
		}
	}
	return &list
}

const knownIDs = "0BSD AGPL-3.0-only AGPL-3.0-or-later Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 BUSL-1.1 CC0-1.0 EPL-2.0 " +
	"GPL-2.0 GPL-2.0+ GPL-2.0-only GPL-2.0-or-later GPL-3.0 GPL-3.0+ GPL-3.0-only GPL-3.0-or-later ISC " +
	"LGPL-2.1 LGPL-2.1+ LGPL-2.1-only LGPL-2.1-or-later LGPL-3.0-only LGPL-3.0-or-later MIT MIT-0 MPL-2.0 Unlicense Zlib"

func isKnownID(id string) bool { return slices.Contains(strings.Fields(knownIDs), id) }

// isKnownExpression accepts known ids joined by AND and OR, without brackets.
func isKnownExpression(expression string) bool {
	words := strings.Fields(expression)
	for i, word := range words {
		fits := isKnownID(word)
		if i%2 == 1 {
			fits = word == "AND" || word == "OR"
		}
		if !fits {
			return false
		}
	}
	return len(words)%2 == 1
}
