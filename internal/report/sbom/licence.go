package sbom

import (
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/github/go-spdx/v2/spdxexp"

	"github.com/driftgate/driftgate/internal/commits"
	"github.com/driftgate/driftgate/internal/task"
)

// licences returns those of the code that we hold. After a pick or a decline, they can differ from the pin's.
func licences(copies *task.Judged) (*cdx.Licenses, error) {
	held, err := commits.Holding(copies.Side)
	if err != nil {
		return nil, err
	}
	names, err := held.Licences()
	return choices(names), err
}

// choices lists SPDX ids if all are known. CycloneDX allows an expression only as the sole entry,
// so otherwise it joins them into one. If that is not valid SPDX, the unknown ones are given as names.
func choices(found []string) *cdx.Licenses {
	if len(found) == 0 {
		return nil
	}
	needsExpression := slices.ContainsFunc(found, func(name string) bool { return !isKnownID(name) })
	if needsExpression {
		if normal, invalid := spdxexp.ValidateAndNormalizeLicensesWithOptions(found, spdxexp.ValidateLicensesOptions{}); len(invalid) == 0 {
			return &cdx.Licenses{{Expression: allOf(normal)}}
		}
	}
	var list cdx.Licenses
	for _, name := range found {
		licence := cdx.License{Name: name}
		if isKnownID(name) {
			licence = cdx.License{ID: name}
		}
		list = append(list, cdx.LicenseChoice{License: &licence})
	}
	return &list
}

func allOf(expressions []string) string {
	for i, expression := range expressions {
		if len(expressions) > 1 && strings.Contains(expression, " OR ") {
			expressions[i] = "(" + expression + ")"
		}
	}
	return strings.Join(expressions, " AND ")
}

// knownIDs are in every copy of CycloneDX's schema. A reader rejects the whole document for an id that is newer than its own copy.
const knownIDs = "0BSD AGPL-3.0-only AGPL-3.0-or-later Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 BUSL-1.1 CC-BY-4.0 CC0-1.0 curl EPL-2.0 " +
	"GPL-2.0 GPL-2.0+ GPL-2.0-only GPL-2.0-or-later GPL-3.0 GPL-3.0+ GPL-3.0-only GPL-3.0-or-later ISC " +
	"LGPL-2.1 LGPL-2.1+ LGPL-2.1-only LGPL-2.1-or-later LGPL-3.0-only LGPL-3.0-or-later MIT MIT-0 MPL-2.0 Unlicense Zlib"

func isKnownID(id string) bool { return slices.Contains(strings.Fields(knownIDs), id) }
