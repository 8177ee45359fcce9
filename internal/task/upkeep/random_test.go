package upkeep_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/baseline"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/mirror"
)

// rig is an upstream and a downstream, in memory or on disk.
type rig interface {
	publish(upstream tree)
	adopt()
	held() tree
	hold(files tree)
	commit()
	record(request mirror.Request) (open []mirror.Step)
	sync(choices mirror.Choices) (plan mirror.Plan, green bool)
	// review audits the last commit, and reports whether that passes.
	review() (audit review.Audit, green bool)
}

func TestRandomHistoriesInMemory(t *testing.T) {
	t.Parallel()
	seen := map[mirror.Action]int{}
	for seed := range uint64(1000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { play(t, seed, newMemoryRig, seen) })
	}
	for _, action := range []mirror.Action{mirror.Copy, mirror.Add, mirror.Delete, mirror.ChangeMode, mirror.Rename, mirror.Merge, mirror.Conflict, mirror.UpdateRow} {
		if seen[action] < 100 {
			t.Errorf("only %d steps were a %s, so the histories prove little of it", seen[action], action)
		}
	}
}

func TestRandomHistoriesInRepositories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			play(t, seed, newDiskRig, map[mirror.Action]int{})
		})
	}
}

type game struct {
	*testing.T
	rig
	author
	allow, onlyExisting bool
	upstream            tree
	passedOver          []string // Upstream's lines that a choice let go.
	seen                map[mirror.Action]int
}

func play(t *testing.T, seed uint64, newRig func(t *testing.T, config string) rig, seen map[mirror.Action]int) {
	g := game{T: t, author: author{Rand: rand.New(rand.NewPCG(seed, 1))}, allow: seed%2 == 1, onlyExisting: seed%3 == 2, seen: seen}
	config := fmt.Sprintf("downstream_edits = %q\n[[upstream.map]]\nfrom = 'src'\nto = 'lib'\nonly_existing = %t\n",
		map[bool]string{false: "record", true: "allow"}[g.allow], g.onlyExisting)
	ourName := "old_name"
	if seed%4 >= 2 {
		config, ourName = config+"[[upstream.transform]]\nreplace = 'old_name'\nwith = 'new_name'\n", "new_name"
	}
	g.rig, g.upstream = newRig(t, config), tree{"keep": g.newFile("old_name")}
	for range 8 {
		if name := g.newName(); g.upstream.hasRoomFor(name) {
			g.upstream[name] = g.newFile("old_name")
		}
	}
	copies := tree{}
	for name, f := range g.upstream {
		if !strings.Contains(f.text, "\x00") {
			f.text = strings.ReplaceAll(f.text, "old_name", ourName)
		}
		copies[name] = f
	}
	g.publish(g.upstream)
	g.hold(copies)
	g.adopt()
	for range 3 {
		g.editDownstream()
		g.syncUpstream()
	}
}

func (g *game) editDownstream() {
	before := g.held()
	after := maps.Clone(before)
	for range g.IntN(5) {
		g.change(after, false)
	}
	g.hold(after)
	if !g.allow {
		g.recordEdits()
	}
	g.commit()
	g.letGo(func(name string) bool { return !strings.Contains(after[name].text, "_name ") })
}

// recordEdits accepts in bulk what it can, and the rest by name, since no loss is accepted in bulk.
func (g *game) recordEdits() {
	for _, step := range g.record(mirror.Request{Paths: []string{""}, Reason: "Ours."}) {
		request := mirror.Request{Paths: []string{step.Path}, Reason: "Ours."}
		if strings.Contains(step.Next(), "--kind mirror") {
			request.Kind = baseline.Mirror
		}
		g.record(request)
	}
}

func (g *game) letGo(of func(name string) bool) {
	for name, f := range g.upstream {
		if of(name) {
			g.passedOver = append(g.passedOver, theirLine.FindAllString(f.text, -1)...)
		}
	}
}

func (g *game) syncUpstream() {
	before := maps.Clone(g.upstream)
	for range 1 + g.IntN(6) {
		g.change(g.upstream, true)
	}
	g.publish(g.upstream)
	ours := g.held().find(ourLine)
	plan, green := g.sync(mirror.Choices{})
	for _, step := range plan.Steps {
		g.seen[step.Action]++
	}
	g.wantLines(ours, "the sync")
	open := plan.Open()
	if green != (len(open) == 0) {
		g.Fatalf("the gate's pass is %t, and these are open: %s", green, describe(open))
	}
	synced := g.held()
	if again, _ := g.sync(mirror.Choices{}); again.Baseline != nil || !maps.Equal(g.held(), synced) {
		g.Fatalf("a second sync was not idle: %s after %s", describe(again.Steps), describe(plan.Steps))
	}
	g.settle(open)
	g.wantLines(ours, "settling the conflicts")
	g.commit()
	g.wantUpstreamLines()
	g.wantReview(before, len(open) == 0)
}

// settle keeps both sides of each conflict that has markers, and our side of the others.
func (g *game) settle(open []mirror.Step) {
	if len(open) == 0 {
		return
	}
	var chosen, resolved, unmoved []string
	for _, step := range open {
		switch {
		case isBlockedRename(step):
			unmoved = append(unmoved, step.From, step.Path)
		case step.Writes && g.IntN(3) > 0:
			resolved = append(resolved, step.Path)
		default:
			chosen = append(chosen, step.Path)
		}
	}
	files := g.held()
	for _, path := range resolved {
		f := files[path[len("lib/"):]]
		f.text = regexp.MustCompile(`(?m)^[<=>]{7}.*\n`).ReplaceAllString(f.text, "")
		files[path[len("lib/"):]] = f
	}
	g.hold(files)
	g.record(mirror.Request{Paths: slices.Concat(resolved, unmoved), Reason: g.line("Settled by hand")})
	g.letGo(func(name string) bool { return slices.Contains(slices.Concat(chosen, unmoved), "lib/"+name) })
	plan, green := g.sync(mirror.Choices{Ours: chosen})
	if still := plan.Open(); len(still) > 0 && len(chosen) > 0 && !slices.ContainsFunc(still, func(s mirror.Step) bool { return !isBlockedRename(s) }) {
		g.settle(still) // A file that we kept is in the way of another.
	} else if !green || len(still) > 0 {
		g.Fatalf("red after recording %q and keeping %q: %s", resolved, chosen, describe(plan.Steps))
	}
}

func (g *game) wantLines(ours []string, after string) {
	now := g.held().find(ourLine)
	for _, line := range ours {
		if !slices.Contains(now, line) {
			g.Fatalf("%q is lost after %s", line, after)
		}
	}
}

func (g *game) wantUpstreamLines() {
	for name, copied := range g.held() {
		for _, line := range theirLine.FindAllString(g.upstream[name].text, -1) {
			if !strings.Contains(copied.text, line) && !slices.Contains(g.passedOver, line) {
				g.Fatalf("the gate is green, and %s lacks upstream's %q", name, line)
			}
		}
	}
}

func (g *game) wantReview(before tree, clean bool) {
	audit, green := g.review()
	var reviewed, changed []string
	for _, change := range audit.Changes {
		reviewed = append(reviewed, change.Path[len("lib/"):])
		if o := change.Outcome; o == review.Unexplained || o == review.Behind || (o == review.HandMerged && clean) {
			g.Fatalf("the review finds %+v", change)
		}
	}
	both := maps.Clone(before)
	maps.Copy(both, g.upstream)
	for _, name := range both.names() {
		if before[name] != g.upstream[name] && (!g.onlyExisting || slices.Contains(reviewed, name)) {
			changed = append(changed, name)
		}
	}
	if !green || (!g.onlyExisting && !slices.Equal(reviewed, changed)) {
		g.Fatalf("the review's pass is %t, and it covers %q where upstream changed %q", green, reviewed, changed)
	}
}

func describe(steps []mirror.Step) (text string) {
	for _, step := range steps {
		text += fmt.Sprintf("[%s %q from %q: %s]", step.Action, step.Path, step.From, step.Detail())
	}
	return text
}

func isBlockedRename(step mirror.Step) bool {
	return step.From != "" && strings.Contains(step.Detail(), "in its way")
}
