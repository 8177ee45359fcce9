package recipes

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
)

// gitlabJob is as much of a job as decides whether it runs, by GitLab's documentation.
type gitlabJob struct {
	Stage, Extends string
	Rules          []gitlabRule
}

type gitlabRule struct{ If string }

type gitlabEvent map[string]string

func (e gitlabEvent) value(term string) string {
	if name, isVariable := strings.CutPrefix(term, "$"); isVariable {
		return e[name]
	}
	return strings.Trim(term, `"`)
}

func (e gitlabEvent) meets(rule gitlabRule) bool {
	for condition := range strings.SplitSeq(rule.If, " && ") {
		terms := strings.Fields(condition)
		if len(terms) == 1 {
			terms = append(terms, "!=", `""`)
		}
		if isEqual := e.value(terms[0]) == e.value(terms[2]); isEqual != (terms[1] == "==") {
			return false
		}
	}
	return true
}

func (e gitlabEvent) runs(job gitlabJob) bool {
	if len(job.Rules) == 0 {
		return e["CI_PIPELINE_SOURCE"] != "merge_request_event"
	}
	return slices.ContainsFunc(job.Rules, e.meets)
}

// pipeline names the jobs that an event starts in a project with GitLab's default stages.
func (e gitlabEvent) pipeline(t *testing.T, jobs map[string]gitlabJob) string {
	var names []string
	isStarted := false
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		job := jobs[name]
		stage := cmp.Or(job.Stage, jobs[job.Extends].Stage, "test")
		switch {
		case strings.HasPrefix(name, "."):
		case !slices.Contains([]string{".pre", "build", "test", "deploy", ".post"}, stage):
			t.Fatalf("%s: chosen stage %s does not exist", name, stage)
		case e.runs(job):
			names, isStarted = append(names, name), isStarted || !strings.HasPrefix(stage, ".")
		}
	}
	if !isStarted {
		return ""
	}
	return strings.Join(names, " ")
}

func TestTheGitLabReviewOnlyJoinsAPipelineAndTheCheckStartsOne(t *testing.T) {
	request := gitlabEvent{"CI_PIPELINE_SOURCE": "merge_request_event", "CI_DEFAULT_BRANCH": "main"}
	push := gitlabEvent{"CI_PIPELINE_SOURCE": "push", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "topic"}
	schedule := gitlabEvent{"CI_PIPELINE_SOURCE": "schedule", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "main"}
	onRequests := []gitlabRule{{`$CI_PIPELINE_SOURCE == "merge_request_event"`}}
	for _, c := range []struct {
		rules []gitlabRule
		event gitlabEvent
		want  string
	}{
		{nil, request, ""},
		{nil, push, "driftgate-review unit"},
		{nil, schedule, "driftgate-check unit"},
		{onRequests, request, "driftgate-review unit"},
		{onRequests, push, ""},
		{onRequests, schedule, "driftgate-check"},
	} {
		jobs := readYAML[map[string]gitlabJob](t, "docs/examples/gitlab-ci.yml")
		jobs["unit"] = gitlabJob{Stage: "build", Rules: c.rules}
		if got := c.event.pipeline(t, jobs); got != c.want {
			t.Errorf("with the rules %v, %v runs %q, want %q", c.rules, c.event, got, c.want)
		}
	}
}
