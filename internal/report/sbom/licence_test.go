package sbom

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/driftgate/driftgate/internal/licence"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
)

// licenceOf returns a real licence: that of a module that we depend on.
func licenceOf(t *testing.T, module string) string {
	t.Helper()
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	must(t, err)
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "LICENSE"))
	must(t, err)
	return string(text)
}

func TestOnlyAnUnchangedTextIsIdentified(t *testing.T) {
	for module, want := range map[string]string{"github.com/rs/zerolog": "MIT", "golang.org/x/term": "BSD-3-Clause", "github.com/go-git/go-git/v5": "Apache-2.0"} {
		text := licenceOf(t, module)
		if got := licence.Identify(text); got != want {
			t.Errorf("%s is %q, want %s", module, got, want)
		}
		const clause = "\nThe Software shall not be sold.\n"
		for _, changed := range []string{text + clause, clause + text, strings.Replace(text, " use", " not use", 1)} {
			if got := licence.Identify(changed); got != "" {
				t.Errorf("a changed %s is taken for %s", want, got)
			}
		}
	}
}

func TestApacheIsIdentifiedInItsUsualCuts(t *testing.T) {
	withoutAppendix, appendix, _ := strings.Cut(licenceOf(t, "github.com/go-git/go-git/v5"), "APPENDIX:")
	terms, _, _ := strings.Cut(withoutAppendix, "END OF TERMS")
	_, notice, _ := strings.Cut(appendix, "Copyright ")
	for name, cut := range map[string]string{"without the appendix": withoutAppendix, "only the terms": terms, "only the notice": "Copyright " + notice} {
		if got := licence.Identify(cut); got != "Apache-2.0" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheLicenceIsTheNearestDeclared(t *testing.T) {
	mit := licenceOf(t, "github.com/rs/zerolog")
	const dual = "/* SPDX-License-Identifier: GPL-2.0+ OR BSD-3-Clause */\n"
	for _, c := range []struct {
		upstream gittest.Files
		want     string
	}{
		{gittest.Files{"src/license.go": mit}, ""},
		{gittest.Files{"LICENSE": mit}, "id MIT"},
		{gittest.Files{"LICENSE": mit, "src/COPYING": "Ask us.\n"}, "name see src/COPYING in the upstream"},
		{gittest.Files{"LICENSE": mit, "src/a.c": "// SPDX-License-Identifier: Zlib\n"}, "id MIT,id Zlib"},
		{gittest.Files{"LICENSE": mit, "src/a.c": "puts(\"SPDX-License-Identifier: Zlib\");\n", "src/o.c": dual}, "id MIT"},
		{gittest.Files{"LICENSE": mit, "src/a.c": dual, "src/b.c": dual, "src/p.c": dual}, "expression GPL-2.0-or-later OR BSD-3-Clause"},
		{gittest.Files{"LICENSE": mit, "src/a.c": dual}, "expression (GPL-2.0-or-later OR BSD-3-Clause) AND MIT"},
		{gittest.Files{"COPYING": "SPDX-License-Identifier: Unicode-3.0\n"}, "expression Unicode-3.0"},
		{gittest.Files{"COPYING": "SPDX-License-Identifier: Homemade-1.0\n"}, "name Homemade-1.0"},
	} {
		up, down := gittest.Pair(t)
		rows := strings.Replace(down.Read("drift-baseline.tsv"), up.Git("rev-parse", "HEAD"), "PIN", 1)
		before := strings.Fields(up.Git("rev-parse", "HEAD:src/a.c", "HEAD:src/b.c", "HEAD:src/p.c"))
		rows = strings.Replace(rows, "PIN", up.Commit(c.upstream), 1)
		for i, after := range strings.Fields(up.Git("rev-parse", "HEAD:src/a.c", "HEAD:src/b.c", "HEAD:src/p.c")) {
			rows = strings.Replace(rows, before[i], after, 1)
		}
		down.Commit(gittest.Files{"drift-baseline.tsv": rows})
		_, core := described(t, workspace.Options{Dir: down.Dir})
		var got []string
		for _, choice := range *cmp.Or(core.Licenses, &cdx.Licenses{}) {
			switch {
			case choice.License == nil:
				got = append(got, "expression "+choice.Expression)
			case choice.License.ID != "":
				got = append(got, "id "+choice.License.ID)
			default:
				got = append(got, "name "+choice.License.Name)
			}
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestCycloneDXKnowsEveryKnownID(t *testing.T) {
	bom := cdx.NewBOM()
	bom.Components = &[]cdx.Component{{Type: cdx.ComponentTypeLibrary, Name: "all", Licenses: choices(strings.Fields(knownIDs))}}
	document, err := encode(bom)
	must(t, err)
	validate(t, string(document))
}
