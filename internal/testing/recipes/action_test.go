package recipes

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			ID, If, Uses, Run string
			Env, With         map[string]string
		}
	}
}

// job stands in for GitHub's runner.
type job struct {
	event   string
	context map[string]string // The values of expressions, such as inputs.base.
	env     []string
}

func (j job) run(t *testing.T, dir string, want int) (log, summary string) {
	t.Helper()
	definition, temp := readYAML[action](t, "action.yml"), t.TempDir()
	step := definition.Runs.Steps[len(definition.Runs.Steps)-1]
	if strings.Contains(step.Run, "${{") {
		t.Fatal("an expression stands in the script, where it could run as code")
	}
	env := []string{"GITHUB_ACTION_PATH=" + inProject(t, "."), "GITHUB_EVENT_NAME=" + j.event, "GITHUB_BASE_REF=", "RUNNER_TEMP=" + temp,
		"GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY=" + filepath.Join(temp, "summary")}
	if strings.HasPrefix(j.event, "pull_request") {
		env = append(env, "GITHUB_BASE_REF=main")
	}
	for name, expression := range step.Env {
		key := strings.Trim(expression, "${} ")
		value, set := j.context[key]
		if !set {
			value = definition.Inputs[strings.TrimPrefix(key, "inputs.")].Default
		}
		env = append(env, name+"="+value)
	}
	log = shell(t, dir, step.Run, append(env, j.env...), want)
	verdict, output, summary := []string{"PASS", "FAIL", "NOT_RUN"}[want], read(t, filepath.Join(temp, "output")), read(t, filepath.Join(temp, "summary"))
	if title, _, _ := strings.Cut(summary, "\n"); !strings.HasSuffix(output, "verdict="+verdict+"\n") || !strings.HasSuffix(title, verdict) {
		t.Errorf("want %s in the outputs and the summary:\n%s\n%s", verdict, output, summary)
	}
	return log, summary
}

func TestTheActionExitsAsTheGateDoes(t *testing.T) {
	green, red := checkout(t, harmless), checkout(t, unrecorded)
	type inputs = map[string]string
	for name, c := range map[string]struct {
		job  job
		repo *gittest.Repo
		exit int
		says string
	}{
		"an unrelated pull request": {job{event: "pull_request", env: []string{"GOOS=plan9"}}, green, 0, "review: PASS"},
		"an unrecorded edit":        {job{event: "pull_request"}, red, 1, "\n::error file=lib/a.c,"},
		"a merge queue":             {job{event: "merge_group", context: inputs{"github.event.merge_group.base_sha": red.Git("rev-parse", "HEAD~")}}, red, 1, "review: FAIL"},
		"a schedule":                {job{event: "schedule"}, green, 1, "\n::error file=lib/b.c,"},
		"a pinned self-test":        {job{event: "push", context: inputs{"inputs.command": "self-test", "inputs.pinned": "true", "inputs.name": "core"}}, green, 0, "SELF-TEST: PASS"},
		"a shallow clone":           {job{event: "merge_group", context: inputs{"inputs.base": green.Git("rev-parse", "HEAD~")}}, green.Clone("--depth=1"), 2, "git fetch"},
		"pull_request_target":       {job{event: "pull_request_target"}, green, 2, "run on pull_request"},
		"a review with no base":     {job{event: "push", context: inputs{"inputs.command": "review"}}, green, 2, "set the input base"},
		"a command that exits 0":    {job{event: "push", context: inputs{"inputs.command": "version"}}, green, 2, "takes review, check, self-test or audit"},
		"a report with no folder":   {job{event: "pull_request", context: inputs{"inputs.outputs": "sarif=no/such/folder"}}, green, 2, "::error "},
		"a build that fails":        {job{event: "push", env: []string{"GITHUB_ACTION_PATH=" + scriptAlone(t)}}, green, 2, "could not be built"},
	} {
		t.Run(name, func(t *testing.T) {
			if log, summary := c.job.run(t, c.repo.Dir, c.exit); !strings.Contains(log+summary, c.says) {
				t.Errorf("no %q in:\n%s%s", c.says, log, summary)
			}
		})
	}
}

// scriptAlone returns a checkout of the Action that lacks the Go sources.
func scriptAlone(t *testing.T) string {
	repo := gittest.New(t)
	for _, script := range []string{"scripts/action.sh", "scripts/action-build.sh"} {
		repo.Write(gittest.Files{script: read(t, inProject(t, script))})
	}
	return repo.Dir
}

func TestInputsAreNeverCode(t *testing.T) {
	repo, elsewhere := checkout(t, unrecorded), t.TempDir()
	const file = "a $(touch ran) *.sarif"
	job{event: "pull_request", context: map[string]string{"inputs.working-directory": repo.Dir, "inputs.outputs": "sarif=" + file + "\n\njunit=drift.xml\n"}}.run(t, elsewhere, 1)
	log, _ := job{event: "pull_request", context: map[string]string{"inputs.base": "$(touch ran)\n::add-mask::x"}}.run(t, repo.Dir, 2)
	left, err := os.ReadDir(elsewhere)
	must(t, err)
	if _, err := os.Stat(repo.Path("ran")); err == nil || len(left) > 0 || strings.Contains(log, "\n::add-mask") {
		t.Errorf("an input was obeyed:\n%s", log)
	}
	if !strings.Contains(repo.Read(file), "downstream-changed") || !strings.Contains(repo.Read("drift.xml"), "<failure") {
		t.Error("the further reports lack the finding")
	}
}

func TestTheWorkflowsPassActionlint(t *testing.T) {
	actionlint := testenv.Program(t, "ACTIONLINT", "actionlint")
	examples, err := filepath.Glob(inProject(t, "docs/examples/github-*.yml"))
	if must(t, err); len(examples) < 2 {
		t.Fatalf("the examples are %q", examples)
	}
	// With the Action in the same repository, actionlint checks it too, and the inputs that it is given.
	repo := gittest.New(t)
	repo.Write(gittest.Files{"action.yml": read(t, inProject(t, "action.yml"))})
	for i, example := range examples {
		repo.Write(gittest.Files{fmt.Sprintf(".github/workflows/%d.yml", i): strings.ReplaceAll(read(t, example), "driftgate/driftgate@main", "./")})
	}
	lint := exec.CommandContext(t.Context(), actionlint)
	lint.Dir = repo.Dir
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestTheActionAudits(t *testing.T) {
	up, down := gittest.Pair(t)
	fix := up.Commit(gittest.Files{"src/a.c": gittest.Source("a", gittest.Lines{5: "int checked = clamp(length);"})})
	down.Commit(gittest.Files{
		"some records/a.yaml": "id: TEST-1\naffected: [{ranges: [{type: GIT, events: [{introduced: 0}, {fixed: " + fix + "}]}]}]\n",
		"other.yaml":          "id: OTHER-1\n",
	})
	audit := func(databases string, exit int, says string) {
		t.Helper()
		// Should the input be lost, the audit must still not reach for the real API.
		j := job{event: "schedule", context: map[string]string{"inputs.command": "audit", "inputs.osv": databases}, env: []string{"DRIFTGATE_OSV_API=none"}}
		if log, summary := j.run(t, down.Dir, exit); !strings.Contains(log+summary, says) {
			t.Errorf("no %q in:\n%s%s", says, log, summary)
		}
	}
	audit("other.yaml\n\nsome records\n", 1, "\n::error file=lib/a.c,title=driftgate TEST-1::")
	audit("other.yaml", 0, "audit: PASS")
	audit("", 2, "asking the OSV API")
}
