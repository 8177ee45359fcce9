package service_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/service/board"
)

func redBlocksInEveryKindOfPipeline(s *scene) {
	histories := [][]forgetest.Pipeline{
		{},
		{forgetest.BranchPipeline},
		{forgetest.RequestPipeline, forgetest.BranchPipeline},
		{forgetest.BranchPipeline, forgetest.MergedResultPipeline},
	}
	for i, history := range histories {
		s.propose(fmt.Sprint("topic-", i), files{"lib/a.c": fmt.Sprintln(i)})
		for _, kind := range history {
			s.mock.RunPipeline(s.repo, i+1, kind)
		}
	}
	s.handled()
	for i, history := range histories {
		same(s, fmt.Sprint("blocked after ", history), s.mock.IsBlocked(s.repo, i+1), true)
	}
	s.idle()

	// The commit has the status already, but in another pipeline.
	s.mock.RunPipeline(s.repo, 2, forgetest.RequestPipeline)
	s.handled()
	same(s, "blocked in a later pipeline of the same commit", s.mock.IsBlocked(s.repo, 2), true)
}

func newPipelineGetsTheStatus(s *scene) {
	s.propose("topic", drifting())
	running := s.serve()
	running.waitFor(board.Pass)
	s.mock.RunPipeline(s.repo, 1, forgetest.MergedResultPipeline)
	same(s, "blocked by the earlier pipeline's status", s.mock.IsBlocked(s.repo, 1), false)
	same(s, "the webhook", running.hook("pipeline", s.repo, hookSecret), http.StatusAccepted)
	forgetest.WaitFor(s, "the status", func() bool { return s.mock.IsBlocked(s.repo, 1) })
}

func forksPipelineCannotBeBlocked(s *scene) {
	s.push("main")
	tip := s.branchOff("topic", func() { s.down.Commit(drifting()) })
	s.down.Git("push", "--quiet", s.host.Remote(s.host.Fork(s, s.repo)), "topic")
	s.host.OpenFromFork(s, s.repo, "topic")
	s.mock.RunPipeline(s.repo, 1, forgetest.RequestPipeline)
	s.handled()
	same(s, "blocked", s.mock.IsBlocked(s.repo, 1), false)
	contains(s, s.status(tip).Description, "FAIL", "cannot block a fork's pipeline")
	s.idle()
}

func protectedBranchSaysWhatItNeeds(s *scene) {
	s.propose("stable", drifting())
	s.mock.RunPipeline(s.repo, 1, forgetest.RequestPipeline)
	s.mock.Protect(s.repo, "stable")
	contains(s, s.once().Error, "pull request 1", "where the source branch is protected")
}

// mergeable takes the merge requests in the order of their numbers.
func (s *scene) mergeable(each ...bool) {
	s.Helper()
	for i, want := range each {
		same(s, fmt.Sprint("mergeable: ", i+1), s.mock.IsMergeable(s.repo, i+1), want)
	}
}

// A success would be the only job in each of these pipelines, and so would pass for the project's tests.
func successStandsInForNoTests(s *scene) {
	for i, kind := range []forgetest.Pipeline{forgetest.SkippedPipeline, forgetest.InvalidPipeline, forgetest.BranchPipeline} {
		s.propose(fmt.Sprint("topic-", i), files{"README": fmt.Sprintln(i)})
		s.mock.RunPipeline(s.repo, i+1, kind)
	}
	untested := s.host.Commit(s, s.repo, "topic-2")
	s.propose("yet-to-run", harmless())
	s.handled()
	s.host.Commit(s, s.repo, "yet-to-run")
	s.handled()
	s.mergeable(false, false, false, false)
	s.idle()

	s.mock.RunPipeline(s.repo, 3, forgetest.BranchPipeline)
	s.handled()
	same(s, "status once the tests have run", s.status(untested).Status, "success")
}

func redIsWrittenDespiteNotFound(s *scene) {
	notFound := func(part string) {
		s.forge.stepIn(func(request string, w http.ResponseWriter, r *http.Request) bool {
			isHidden := hasAll(request, []string{"GET", part}) && !strings.HasSuffix(r.URL.Path, "/statuses")
			if isHidden {
				http.NotFound(w, r)
			}
			return isHidden
		})
	}
	s.propose("topic", drifting())
	s.mock.RunPipeline(s.repo, 1, forgetest.BranchPipeline)
	notFound("/pulls/1")
	s.handled()
	same(s, "blocked without the merge request", s.mock.IsBlocked(s.repo, 1), true)

	s.mock.RunPipeline(s.repo, 1, forgetest.MergedResultPipeline)
	notFound("/repository/commits/")
	s.handled()
	same(s, "blocked without the merged result's parents", s.mock.IsBlocked(s.repo, 1), true)
}

// Each merge request has a pipeline of its own, so a write that fails can leave them with two verdicts.
func halfWrittenVerdictIsFinished(s *scene) {
	tip := s.propose("topic", harmless())
	s.push(tip + ":refs/heads/twin")
	s.openPull("twin", "main")
	s.mock.RunPipeline(s.repo, 1, forgetest.RequestPipeline)
	s.mock.RunPipeline(s.repo, 2, forgetest.RequestPipeline)
	s.handled()
	blocked := func() string { return fmt.Sprint(s.mock.IsBlocked(s.repo, 1), s.mock.IsBlocked(s.repo, 2)) }

	s.freezeReadme()
	s.push("main")
	var writes atomic.Int64
	s.forge.refuseIf(func(request string, _ *http.Request) bool {
		return hasAll(request, []string{"POST", "/statuses/"}) && writes.Add(1) == 1
	})
	contains(s, s.once().Error, "refused by the test")
	same(s, "blocked after one write of two", blocked(), "true false")
	s.handled()
	same(s, "blocked", blocked(), "true true")
	s.idle()
}

func stuckSyncHoldsUpNoStatus(s *scene) {
	s.mock.StickInMerge(s.repo, s.start(cleanFix()).Number)
	s.propose("topic", drifting())
	s.mock.RunPipeline(s.repo, 2, forgetest.BranchPipeline)
	contains(s, s.once().Error, branch, "the next run looks again")
	same(s, "blocked", s.mock.IsBlocked(s.repo, 2), true)
}

// A red status gives a pipeline without jobs its own state, which then no longer says that it has none.
func successAfterAnErrorStandsInForNoTests(s *scene) {
	for i, kind := range []forgetest.Pipeline{forgetest.SkippedPipeline, forgetest.BranchPipeline} {
		s.propose(fmt.Sprint("topic-", i), files{"README": fmt.Sprintln(i)})
		s.mock.RunPipeline(s.repo, i+1, kind)
	}
	s.propose("not-yet", files{".gitlab-ci.yml": "unit: {script: make}\n"})
	s.propose("yet-to-run", harmless())
	s.upstream.refuse("/up")
	s.once()
	s.upstream.stepIn(nil)
	s.handled()
	s.mergeable(false, true, false, false)
}

func successWaitsForTheFirstPipeline(s *scene) {
	s.propose("older", files{"README": "from before the jobs\n"})
	s.down.Commit(files{".gitlab-ci.yml": "unit: {script: make}\n"})
	tip := s.propose("topic", harmless())
	s.handled()
	s.mergeable(false, false)

	s.mock.RunPipeline(s.repo, 2, forgetest.BranchPipeline)
	s.handled()
	same(s, "status once the tests have run", s.status(tip).Status, "success")
}

func successWaitsForJobsFromElsewhere(s *scene) {
	s.mock.Change(func(rules *forgetest.Rules) { rules.PipelineConfig = "jobs.yml@acme/templates" })
	s.propose("topic", harmless())
	s.handled()
	s.mergeable(false)
}

// Left to itself, GitLab starts the pipeline on the first branch that has the commit.
func statusStartsThePipelineOfItsOwnBranch(s *scene) {
	tip := s.propose("topic", harmless())
	s.push(tip+":refs/heads/a-copy", tip+":refs/heads/twin")
	s.handled()
	s.mergeable(true)
	s.openPull("twin", "main")
	s.handled()
	s.mergeable(true, true)
	s.idle()
}
