package service_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/driftgate/driftgate/internal/forge"
	"github.com/driftgate/driftgate/internal/forge/forgetest"
	"github.com/driftgate/driftgate/internal/service"
	"github.com/driftgate/driftgate/internal/service/board"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/testing/testenv"
)

func idleCycleIsFree(s *scene) {
	for i := range 3 {
		s.propose(fmt.Sprint("topic-", i), files{"README": fmt.Sprintln(i)})
	}
	s.handled()
	s.idle() // It reads each new status once.
	before := s.mock.Tally()
	s.idle()
	same(s, "requests that count", s.mock.Tally().Counted, before.Counted)

	running := s.serve()
	running.waitFor(board.Pass)
	contains(s, running.page("/metrics"),
		fmt.Sprintf(`driftgate_forge_rate_limit_remaining{forge=%q,account="1"} %d`, s.forge.URL, forgetest.HourlyLimit-before.Counted))
}

func mergeQueueIsGated(s *scene) {
	enqueue := func(base string, number int, change files) string {
		name := fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", base, number, s.down.Git("rev-parse", "main"))
		tip := s.branchOff(name, func() { s.down.Commit(change) })
		s.push(name)
		return tip
	}
	s.push("main", "main:refs/heads/release/1.0")
	good, bad, astray := enqueue("release/1.0", 1, harmless()), enqueue("main", 2, drifting()), enqueue("gone", 3, files{"NOTES": "x\n"})
	s.handled()
	same(s, "statuses", fmt.Sprintln(s.status(good).Status, s.status(bad).Status, s.status(astray)), "success failure {  }\n")
	s.idle()

	running := s.serve()
	running.waitFor(board.Pass)
	later := enqueue("main", 4, files{"NOTES": "y\n"})
	same(s, "the webhook", running.hook("merge_group", s.repo, hookSecret), http.StatusAccepted)
	forgetest.WaitFor(s, "the status", func() bool { return s.status(later).Status == "success" })
}

// Each is fine against main, and so is the pair. Merged in turn, the second edits a frozen file.
func entryAnswersToTheOneAhead(s *scene) {
	first := "gh-readonly-queue/main/pr-1-" + s.down.Git("rev-parse", "main")
	ahead := s.branchOff(first, s.freezeReadme)
	behind := s.branchOff("behind", func() {
		s.down.Git("merge", "--quiet", "--ff-only", ahead)
		s.down.Commit(harmless())
	})
	s.push("main", first, "behind:refs/heads/gh-readonly-queue/main/pr-2-"+ahead)
	s.handled()
	same(s, "status of the first", s.status(ahead).Status, "success")
	contains(s, s.status(behind).Description, "FAIL", "README")
	s.idle()
}

// The tokens say that they end within a minute, so each is renewed before its next use.
func appRenewsItsToken(s *scene) {
	app := s.mock.InstallApp(s, 30*time.Second)
	s.signIn = fmt.Sprintf("app_id = %d\napp_installation_id = %d\napp_key_env = 'KEY'", app.ID, app.Installation)
	s.secrets["KEY"] = app.Key
	s.host.AddRepo(s, s.repo, forge.Private, true)
	s.push("main")
	running := s.serve()
	running.waitFor(board.Pass)

	expired := s.mock.ExpireTokens()
	s.up.Commit(cleanFix())
	running.hook("push", s.repo, hookSecret)
	same(s, "error", running.waitFor(board.Fail).Error, "")
	tip := s.fetch(branch)
	same(s, "author", s.down.Git("log", "-1", "--format=%an", tip), forgetest.AppLogin)
	same(s, "status", s.status(tip).Status, "success")
	same(s, "a token on the pages", strings.Contains(running.page("/status.json"), expired[0]), false)
}

func refusedDraftFailsItsStatus(s *scene) {
	s.mock.Change(func(rules *forgetest.Rules) { rules.NoDrafts = true })
	conflict := files{"src/p.c": gittest.Source("p", lines{30: "int theirs;"})}
	s.stopForLicences()
	expect := func(isMarked bool, status string) {
		s.Helper()
		same(s, "marked as a draft", strings.HasPrefix(s.onlyPull().Title, "[Draft] "), isMarked)
		same(s, "status", s.status(s.fetch(branch)).Status, status)
		s.idle()
	}
	s.start(conflict)
	expect(true, "failure")
	s.up.Commit(cleanFix())
	s.handled()
	expect(false, "success")

	// The review passes here, so only the status can stand in for the draft.
	s.up.Commit(newLicence())
	s.handled()
	expect(true, "failure")
	s.mock.SetTitle(s.repo, 1, "Sync, with the new licence")
	s.handled()
	expect(false, "success")
}

// The forge takes one write, and the repository that is visited first has a sync and a pull request to write.
func queuesOfAllRepositoriesComeFirst(s *scene) {
	s.propose("topic", harmless())
	s.up.Commit(cleanFix())
	later := s.copyTo("-z")
	name := "gh-readonly-queue/main/pr-1-" + s.down.Git("rev-parse", "main")
	entry := s.branchOff(name, func() { s.down.Commit(files{"NOTES": "x\n"}) })
	s.pushTo(later, name)
	s.repos, s.topKeys = []string{s.repo, later}, "workers = 1"
	s.forge.refuseIf(func(request string, _ *http.Request) bool {
		return strings.HasPrefix(request, "POST") && s.forge.count("POST ") > 1
	})
	s.cycle(service.Options{})
	same(s, "status of the entry", s.host.Status(s, later, entry).Status, "success")
}

func publicUpstreamNeedsNoToken(s *scene) {
	s.up.Commit(cleanFix())
	s.up.Git("push", "--quiet", s.host.Remote("other/up"), "main")
	s.host.AddRepo(s, "other/secret", forge.Private, false)
	s.replace("driftgate.toml", s.upstream.URL+"/up", s.forge.URL+"/other/up")
	s.push("main")
	for _, rules := range []forgetest.Rules{{}, {FencedOwner: "other"}, {SignInToRead: true}} {
		s.mock.Change(func(r *forgetest.Rules) { r.FencedOwner, r.SignInToRead = rules.FencedOwner, rules.SignInToRead })
		same(s, "verdict", s.handled().Verdict, board.Fail)
		same(s, "git was given the token", s.forge.count("other/up.git", "with-credentials") > 0, rules.SignInToRead)
	}
	s.green(s.fetch(branch))

	s.mock.Change(func(r *forgetest.Rules) { r.FencedOwner, r.SignInToRead = "other", false })
	s.replace("driftgate.toml", "other/up", "other/secret")
	s.push("main")
	contains(s, s.once().Error, "IP allow list")
	same(s, "git requests with the token", s.forge.count("other/secret.git", "with-credentials"), 0)
}

func syncIsSigned(s *scene) {
	keygen := testenv.Program(s, "SSH_KEYGEN", "ssh-keygen")
	s.start(cleanFix())
	allowed := filepath.Join(s.folder, "allowed")
	s.mock.RequireSignatures(s, s.repo, allowed)
	for _, kind := range []string{"ed25519", "rsa"} {
		path := filepath.Join(s.folder, kind)
		must(s, exec.CommandContext(s.Context(), keygen, "-q", "-t", kind, "-N", "", "-f", path).Run())
		private, err := os.ReadFile(path)
		must(s, err)
		public, err := os.ReadFile(path + ".pub")
		must(s, err)
		must(s, os.WriteFile(allowed, append([]byte("signer@example.org "), public...), 0o600))
		s.secrets["KEY"], s.forgeKeys = string(private), "signing_key_env = 'KEY'\ncommit_email = 'signer@example.org'"

		same(s, "the sync, which is made again for a new key", s.handled().Upstreams[0].Sync.State, board.Proposed)
		tip := s.fetch(branch)
		same(s, "signature", s.down.Git("-c", "gpg.ssh.allowedSignersFile="+allowed, "log", "-1", "--format=%G? %ce", tip), "G signer@example.org")
		same(s, "status", s.status(tip).Status, "success")
		s.idle()
	}
	s.forgeKeys = ""
	contains(s, s.once().Error, "verified signatures", "signing_key_env")
}
