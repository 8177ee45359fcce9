package mirror_test

import (
	"strings"
	"testing"

	"github.com/driftgate/driftgate/mirror"
)

const (
	aHeader = "=int declared;\n"
)

// comesToInclude is a scene in which upstream's new version of the subject includes a file.
func comesToInclude(name, path string, isOld bool) scene {
	s := scene{
		mapping:  "only_existing = true",
		rows:     files{subject: "mirror base"},
		ours:     files{subject: "base"},
		pinned:   files{subject: "base"},
		upstream: files{subject: "=#include \"" + name + "\"\n" + string(versionOf("base").content), path: aHeader},
	}
	if isOld {
		s.pinned[path] = aHeader
	}
	return s
}

func TestANewFileThatACopyIncludesIsBrought(t *testing.T) {
	after := comesToInclude("n.h", "n.h", false).sync(t, mirror.Choices{})
	want(t, "step", after.step("n.h"), "add")
	want(t, "it says what needs it", strings.Contains(after.stepAt("n.h").Detail(), "lib/"+subject), true)
	want(t, "gate", after.gate(), "green")
}

func TestAnOldFileThatACopyComesToIncludeIsAskedAbout(t *testing.T) {
	s := comesToInclude("n.h", "n.h", true)
	after := s.sync(t, mirror.Choices{})
	want(t, "step", after.step("n.h"), "conflict!")
	want(t, "gate", after.gate(), "red")

	after = s.sync(t, mirror.Choices{Theirs: []string{"lib/n.h"}})
	want(t, "file under --theirs", after.file("n.h"), aHeader)
	want(t, "gate under --theirs", after.gate(), "green")
}

func TestTheQuestionAboutAFileOutsideTheMapsOutlastsThePlan(t *testing.T) {
	s := comesToInclude("../inc/n.h", "../inc/n.h", false)
	first := s.sync(t, mirror.Choices{})
	open := first.Open()
	if len(open) != 1 {
		t.Fatalf("the open steps are %v", open)
	}
	path := open[0].Path
	again := func(choices mirror.Choices) aftermath {
		plan, err := mirror.Sync(first.Input, mirror.Move{Pinned: first.Upstream}, choices)
		return carryOut(t, first.Input, plan, err)
	}
	want(t, "gate", first.gate(), "red")
	want(t, "gate after another sync", again(mirror.Choices{}).gate(), "red")
	want(t, "gate under --ours", again(mirror.Choices{Ours: []string{path}}).gate(), "green")
	want(t, "the map that --theirs wants", again(mirror.Choices{Theirs: []string{path}}).Steps[0].WantsMapFrom, "inc/n.h")
}

func TestAFileOfADeclinedCommitIsNotNeeded(t *testing.T) {
	s := comesToInclude("n.h", "n.h", false)
	commit := commitOf(t, files{}, files{"n.h": aHeader})
	in, move := knowing(s.input(t), commit), s.move(t)
	move.Declined = []mirror.Commit{commit}
	plan, err := mirror.Sync(in, move, mirror.Choices{})
	want(t, "step", carryOut(t, in, plan, err).step("n.h"), "none")
}
