package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

// validator checks a document against the published schema, closed so that a field that it does not describe is an error.
func validator(t *testing.T) func(document string) error {
	published, err := os.ReadFile("../../docs/driftgate.schema.json")
	must(t, err)
	closed, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.ReplaceAll(string(published), `"type": "object",`, `"type": "object", "additionalProperties": false,`)))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("driftgate.schema.json", closed))
	schema, err := compiler.Compile("driftgate.schema.json")
	must(t, err)
	return func(document string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
		return errors.Join(err, schema.Validate(value))
	}
}

func TestJSONMatchesItsSchema(t *testing.T) {
	validate := validator(t)
	up, down := gittest.Pair(t)
	runs := map[string]*Run{
		"green": checked(t, Check, down), "self-test": checked(t, SelfTest, down), "review": reviewed(t),
		"usage": {Command: Check, Err: errors.New("no such flag")}, "hostile": filled(20, testenv.HostileText(1)), "half judged": withUnjudged(reviewed(t), "gone"),
	}
	up.Commit(gittest.Files{"src/n.c": "new\n"})
	runs["red"] = checked(t, Check, down)
	for name, run := range runs {
		if err := validate(rendered(t, "json", run)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if validate(strings.Replace(rendered(t, "json", runs["green"]), `"findings":[]`, `"findings":null`, 1)) == nil {
		t.Error("the schema accepts a null list")
	}
}

func TestJSONQuotesAPathThatIsNotUTF8(t *testing.T) {
	var document struct {
		Upstreams []struct{ Findings, Changes []struct{ Path string } }
	}
	must(t, json.Unmarshal([]byte(rendered(t, "json", filled(1, func() string { return "caf\xe9.c" }))), &document))
	if u, want := document.Upstreams[0], `"caf\351.c"`; u.Findings[0].Path != want || u.Changes[0].Path != want {
		t.Errorf("got %+v, want %s", u, want)
	}
}

func TestEachUpstreamGetsItsOwnFindingsInOrder(t *testing.T) {
	counts := []int{401, 0, 200, 1}
	var run Run
	for _, count := range counts {
		u := gate.Upstream{Name: `"findings":[`, Verdict: gate.Fail}
		for i := range count {
			u.Findings = append(u.Findings, gate.Finding{Path: strconv.Itoa(count + i), Message: "é ##[ " + u.Name})
		}
		run.Upstreams = append(run.Upstreams, u)
	}
	var out bytes.Buffer
	must(t, writeJSON(&out, &run))
	var read struct {
		Upstreams []struct{ Findings []jsonFinding }
	}
	must(t, json.Unmarshal(out.Bytes(), &read))
	for i, count := range counts {
		findings := read.Upstreams[i].Findings
		if len(findings) != count {
			t.Fatalf("upstream %d has %d findings, want %d", i, len(findings), count)
		}
		for j, finding := range findings {
			if finding.Path != strconv.Itoa(count+j) {
				t.Errorf("upstream %d has %s in place %d", i, finding.Path, j)
			}
		}
	}
}
