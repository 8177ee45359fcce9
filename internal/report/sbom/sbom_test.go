package sbom

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
	"github.com/driftgate/driftgate/internal/workspace"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t *testing.T, options workspace.Options) (string, gate.Verdict, error) {
	t.Helper()
	w, err := workspace.Open(t.Context(), options)
	must(t, err)
	defer w.Close()
	var out strings.Builder
	taken, err := TakeInventory(w)
	if err != nil {
		return "", gate.NotRun, err
	}
	err = Write(&out, taken, nil, "1.0.0")
	return out.String(), taken.Verdict, err
}

func described(t *testing.T, options workspace.Options) (document string, only cdx.Component) {
	t.Helper()
	document, _, err := written(t, options)
	must(t, err)
	var bom cdx.BOM
	must(t, json.Unmarshal([]byte(document), &bom))
	return document, (*bom.Components)[0]
}

// validate uses the schemas that ship with the CycloneDX module.
func validate(t *testing.T, document string) {
	t.Helper()
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	must(t, err)
	compiler := jsonschema.NewCompiler()
	for _, name := range []string{"bom-1.6", "spdx", "jsf-0.82"} {
		files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "schema", name+".schema*.json"))
		must(t, err)
		content, err := os.ReadFile(files[0])
		must(t, err)
		schema, err := jsonschema.UnmarshalJSON(strings.NewReader(string(content)))
		must(t, err)
		must(t, compiler.AddResource("http://cyclonedx.org/schema/"+name+".schema.json", schema))
	}
	schema, err := compiler.Compile("http://cyclonedx.org/schema/bom-1.6.schema.json")
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	must(t, err)
	must(t, schema.Validate(value))
}

func TestTheDocumentIsValidRepeatableAndHoldsNoSecret(t *testing.T) {
	up, down := gittest.Pair(t)
	pin := up.Git("rev-parse", "HEAD")
	up.Commit(gittest.Files{"src/a.c": "later\n"})
	down.Commit(gittest.Files{"driftgate.toml": strings.Replace(down.Read("driftgate.toml"), up.Dir, "https://me:hunter2@git.example.invalid/core.git?token=hunter2", 1)})
	document, core := described(t, workspace.Options{Dir: down.Dir, Pinned: true, Upstream: up.Dir})
	validate(t, document)
	if again, _ := described(t, workspace.Options{Dir: down.Clone().Dir, Pinned: true, Upstream: up.Clone().Dir}); again != document {
		t.Errorf("other clones give another document:\n%s\n%s", document, again)
	}
	if strings.Contains(document, "hunter2") || core.Version != pin || (*core.ExternalReferences)[0].URL != "https://git.example.invalid/core.git" {
		t.Errorf("want the pin and the config's URL without its secrets:\n%s", document)
	}
	patches := *core.Pedigree.Patches
	if len(patches) != 2 || patches[0].Diff != nil || (*patches[1].Resolves)[0].Description != "Our allocator needs it." {
		t.Errorf("want an omission, and a patch with its reason:\n%s", document)
	}
}

func TestThePatchesTurnTheNamedCommitIntoOurCopy(t *testing.T) {
	up, down := gittest.Pair(t)
	up.Commit(gittest.Files{"src/p.c": gittest.Source("p", gittest.Lines{5: "int theirs;"})})
	down.Commit(gittest.Files{"lib/a.c": "\u009b2J ##[error]\n", "lib/new file.c": "no newline"})
	document, core := described(t, workspace.Options{Dir: down.Dir})
	testenv.CheckInert(t, document)
	for _, patch := range *core.Pedigree.Patches {
		if patch.Diff != nil {
			up.Feed(patch.Diff.Text.Content, "apply", "-p2", "--directory=src")
		}
	}
	for _, name := range []string{"a.c", "p.c", "new file.c"} {
		if got, want := up.Read("src/"+name), down.Read("lib/"+name); got != want {
			t.Errorf("patched, %s is %q, want %q", name, got, want)
		}
	}
	if verdict := (*core.Properties)[0]; verdict.Value != "FAIL" {
		t.Errorf("the component says %+v, want FAIL", verdict)
	}
}

func TestNoVerdictWritesNothing(t *testing.T) {
	_, down := gittest.Pair(t)
	if document, verdict, err := written(t, workspace.Options{Dir: down.Dir, Ref: "nope"}); document != "" || verdict != gate.NotRun || err == nil {
		t.Errorf("got %q, %s and %v", document, verdict, err)
	}
}

func TestAReleaseOfAWellKnownLibraryHasItsPackagesName(t *testing.T) {
	up, down := gittest.Pair(t)
	pin := up.Git("rev-parse", "HEAD")
	rows := strings.Replace(down.Read("drift-baseline.tsv"), pin, up.Commit(gittest.Files{"src/zutil.c": "int z;\n"}), 1) + "lib/zutil.c\t" + up.Blob("src/zutil.c") + "\n"
	up.Git("tag", "v1.3.1")
	down.Commit(gittest.Files{"lib/zutil.c": "int z;\n", "drift-baseline.tsv": rows,
		"driftgate.toml": strings.Replace(down.Read("driftgate.toml"), up.Dir, "https://github.com/madler/zlib.git", 1)})
	if _, core := described(t, workspace.Options{Dir: down.Dir, Upstream: up.Dir}); core.PackageURL != "pkg:conan/zlib@1.3.1" {
		t.Errorf("the purl is %s", core.PackageURL)
	}
}

func TestEachPackageHasItsOwnVersion(t *testing.T) {
	crate := func(name, version string) string {
		return "[package]\nname = '" + name + "'\nversion = '" + version + "'\n"
	}
	for _, c := range []struct {
		manifests             gittest.Files
		earlier, tags, wanted string
	}{
		{gittest.Files{"src/package.json": `{"name": "parse"}`}, "", "v5.0.0 parse@1.0.0", `^pkg:npm/parse@1.0.0$`},
		{gittest.Files{"src/Cargo.toml": crate("parse", "0.3.0")}, "", "v5.0.0", `^pkg:cargo/parse@0.3.0$`},
		{gittest.Files{"Cargo.toml": crate("core", "5.0.0"), "src/in/Cargo.toml": crate("parse", "0.3.0")}, "", "v5.0.0", `^pkg:cargo/core@5.0.0 pkg:cargo/parse@0.3.0$`},
		{gittest.Files{"package.json": `{"name": "tools", "private": true}`}, "", "v5.0.0", `^pkg:generic/`},
		{gittest.Files{"src/package.json": `{"name": "parse", "version": "1.0.0"}`}, "parse@1.0.0", "v5.0.0", `^pkg:generic/`},
		{gittest.Files{"go.mod": "module go.invalid/core/v2\n"}, "", "v1.2.0", `^pkg:golang/go.invalid/core/v2@v2.0.0-\d{14}-\w{12}$`},
		{gittest.Files{"go.mod": "module go.invalid/core\n"}, "v1.2.0", "", `^pkg:golang/go.invalid/core@v1.2.1-0.\d{14}-\w{12}$`},
	} {
		up, down := gittest.Pair(t)
		pin := up.Git("rev-parse", "HEAD")
		if c.earlier != "" {
			up.Git("tag", c.earlier)
		}
		up.Write(c.manifests)
		rows := strings.Replace(down.Read("drift-baseline.tsv"), pin, up.Commit(gittest.Files{"src/in/z.c": "int z;\n"}), 1)
		for tag := range strings.FieldsSeq(c.tags) {
			up.Git("tag", tag)
		}
		down.Commit(gittest.Files{"lib/in/z.c": "int z;\n", "drift-baseline.tsv": rows})
		document, core := described(t, workspace.Options{Dir: down.Dir})
		purls := core.PackageURL
		if core.Components != nil {
			validate(t, document)
			purls += " " + (*core.Components)[0].PackageURL
		}
		if !regexp.MustCompile(c.wanted).MatchString(purls) {
			t.Errorf("want %s, got %s", c.wanted, purls)
		}
	}
}

func TestPackageURLs(t *testing.T) {
	for location, want := range map[string]string{
		"https://token@github.com/Acme/Core.git": "pkg:github/acme/core@c0",
		"git@github.com:acme/core.git":           "pkg:github/acme/core@c0",
		"ssh://me:pw@example.invalid/core":       "pkg:generic/core@c0?vcs_url=" + url.QueryEscape("git+ssh://example.invalid/core@c0"),
		"file:///home/me/core":                   "pkg:generic/core@c0",
		"../core":                                "pkg:generic/core@c0",
	} {
		if got := packageURL("core", "c0", publicURL(location)); got != want {
			t.Errorf("%s gives %s, want %s", location, got, want)
		}
	}
}
