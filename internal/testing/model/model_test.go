package model

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	binaryFlag = flag.String("binary", "", "the absolute `path` of the driftgate to test; the default is built from this checkout")
	firstSeed  = flag.Uint64("seed", 1, "the first history's `seed`")
	histories  = flag.Int("histories", 200, "how many histories to run")
	onlyShape  = flag.String("shapes", "", "run only the histories with one of these `shapes`, as in archives,patches")
	shrinkMost = flag.Int("shrink", 3, "how many failures to shrink and print in full")
	replay     = flag.String("replay", "", "run this `history`, as a failure prints it, and no other")
	keep       = flag.String("keep", "", "with -replay: leave the repositories in this new `folder`")
)

// knownFaults holds the seeds of the quick set that find a fault which is still in the product. Each must fail in just that way.
var knownFaults = map[uint64]string{}

// runner plays histories against one binary.
type runner struct {
	t               *testing.T
	binary, scratch string
}

func newRunner(t *testing.T) runner {
	t.Helper()
	r := runner{t: t, binary: *binaryFlag, scratch: t.TempDir()}
	if r.binary == "" {
		r.binary = build(t)
	}
	// A history is mostly small files, which memory takes faster than a disk.
	if inMemory, err := os.MkdirTemp("/dev/shm", "driftgate-model-"); err == nil { //nolint:usetesting // t.TempDir cannot choose the file system.
		r.scratch = inMemory
		t.Cleanup(func() { must(os.RemoveAll(inMemory)) })
	}
	return r
}

func build(t *testing.T) (binary string) {
	t.Helper()
	const root = "../../.."
	// Go reuses a test's result unless a file that the test itself looked at has changed.
	must(filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	}))
	binary = filepath.Join(t.TempDir(), "driftgate.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, root+"/cmd/driftgate").CombinedOutput(); err != nil {
		t.Fatalf("building driftgate: %v\n%s", err, out)
	}
	return binary
}

func (r runner) play(h history) *world {
	dir, err := os.MkdirTemp(r.scratch, "") //nolint:usetesting // Ten thousand of them must not wait for the test's end.
	must(err)
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(r.t.Context(), 5*time.Minute)
	defer cancel()
	return h.play(ctx, r.binary, dir)
}

func (r runner) shrunk(h history, kind string) history {
	return h.shrink(func(shorter history) bool {
		found := r.play(shorter).fault
		return found != nil && found.kind == kind
	})
}

func report(h history, w *world) string {
	return fmt.Sprintf("%v\ngo test ./internal/testing/model -run TestEveryGreenIsTrue -replay '%s'\n%s\n", w.fault, h, strings.Join(w.transcript, "\n"))
}

func (r runner) replay(text string) {
	h, err := parseHistory(text)
	if err != nil {
		r.t.Fatal(err)
	}
	dir := cmp.Or(*keep, filepath.Join(r.scratch, "replay"))
	if err := os.Mkdir(dir, 0o700); err != nil {
		r.t.Fatal(err)
	}
	if w := h.play(r.t.Context(), r.binary, dir); w.fault != nil {
		r.t.Error(report(h, w))
	} else {
		r.t.Log(strings.Join(w.transcript, "\n"))
	}
}

func isChosen(seed uint64) bool {
	return *onlyShape == "" || slices.ContainsFunc(shapesOf(seed), func(s shape) bool { return strings.Contains(*onlyShape, s.name) })
}

// countShapes credits a history's end to each of its shapes.
func (t tally) countShapes(shapes []shape) {
	for _, s := range shapes {
		t["with "+s.name]++
		t["green with "+s.name] += t["ended green"]
	}
}

// playSeeds plays the histories that the flags choose, and reports each fault as it is found.
func (r runner) playSeeds() tally {
	var next, failures atomic.Int64
	var workers sync.WaitGroup
	var mutex sync.Mutex
	total := tally{}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for n := next.Add(1); n <= int64(*histories); n = next.Add(1) {
				seed := *firstSeed + uint64(n) - 1
				if !isChosen(seed) {
					continue
				}
				h := generate(seed)
				w := r.play(h)
				w.tally.countShapes(shapesOf(seed))
				switch known := knownFaults[seed]; {
				case known != "" && w.fault == nil:
					r.t.Errorf("seed %d passes now: move its history from knownFaults to TestHistoriesThatOnceFailed", seed)
				case w.fault == nil:
				case w.fault.Error() == known:
					r.t.Logf("seed %d: known fault: %v", seed, w.fault)
				case failures.Add(1) <= int64(*shrinkMost):
					h = r.shrunk(h, w.fault.kind)
					r.t.Errorf("seed %d: %s", seed, report(h, r.play(h)))
				default:
					r.t.Errorf("seed %d: %v", seed, w.fault)
				}
				if n%500 == 0 {
					r.t.Logf("%d histories, %d with a fault", n, failures.Load())
				}
				mutex.Lock()
				for what, count := range w.tally {
					total[what] += count
				}
				mutex.Unlock()
			}
		})
	}
	workers.Wait()
	r.t.Logf("%d histories, %d with a fault: %v", *histories, failures.Load(), total)
	return total
}

func TestEveryGreenIsTrue(t *testing.T) {
	r := newRunner(t)
	if *replay != "" {
		r.replay(*replay)
		return
	}
	total := r.playSeeds()
	if *histories < 100 || *onlyShape != "" {
		return // Too few to expect some of everything.
	}
	// A product that refused everything would tell no lie.
	if total["ended green"] < *histories/2 {
		t.Errorf("only %d of %d histories ended green", total["ended green"], *histories)
	}
	for _, s := range allShapes {
		if all, green := total["with "+s.name], total["green with "+s.name]; green < all/3 {
			t.Errorf("only %d of %d histories with %s ended green", green, all, s.name)
		}
	}
	wanted := []string{"must be red", "commits judged", "ran init", "ran record", "ran refresh", "ran sync", "ran audit", "ran pick", "ran decline", "ran infer", "proposals", "continued", "aborted",
		"imported", "adopted by a scan", "patches exported", "patches rebased", "copies respelled", "outputs generated", "formatted merges"}
	for _, a := range actions {
		wanted = append(wanted, a.name)
	}
	for _, what := range wanted {
		if total[what] == 0 {
			t.Errorf("no history had %q", what)
		}
	}
}

// TestHistoriesThatOnceFailed replays faults for which no scenario script stands.
func TestHistoriesThatOnceFailed(t *testing.T) {
	r := newRunner(t)
	for _, text := range []string{
		"allow start:532 same-repository:535 copy:366 patch:270 up-delete:720 up-delete:913 init:627 clash:497 continue:926",
		"allow start:134 up-edit:227 copy:841 import:506 patch:2 pick:734 up-revert:628 up-edit:758 up-revert:413 pick:186 settle:610",
		"record start:359 copy:909 init:845 patch:778 patch:163 export-series:501 pick:687 amend-patch:147 up-edit:298 continue:214",
		"record start:944 copy:309 init:286 merge:939 export-series:129 infer:772 defy-patch:56",
		"record start:76 copy:757 init:288 up-replace:485 defer-all:603 infer:749 choose-folder:504 settle:324",
		"record start:771 transforms:484 up-edit:55 copy:489 up-revert:524 up-rename:218 init:586 switch-transform:268",
		"record start:521 copy:201 init:329 patch:778 export-series:267 overwrite:971 clash:630 abort:819",
		"record start:110 copy:32 up-edit:617 init:337 reorder:141 continue:90 switch-transform:721",
		"record start:932 up-edit:548 copy:353 patch:133 init:707 export-series:291 switch-transform:378",
		"allow start:686 same-repository:98 copy:961 infer:989 up-edit:128 settle:329",
		"allow start:306 copy:925 init:661 decline:588 switch-transform:786",
		"record start:799 archives:264 up-edit:932 init:593 up-reroll:219 up-delete:969 up-reroll:11",
		"record start:780 copy:974 patch:104 init:346 patch:1 export-series:323 switch-renames:305 merge:697 settle:910",
		"allow start:628 copy:852 init:965 patch:157 export-series:146 switch-renames:557 amend-patch:478 up-delete:917 choose-folder:953",
		"record start:824 copy:310 patch:683 init:842 export-series:395 up-rename:237 refresh:792 clash:766",
		"allow start:466 generator:166 copy:606 init:736 try-abort:175 defer-all:113 edit-output:591 settle:642",
		"record start:251 up-edit:915 copy:566 init:375 up-revert:294 revert:278 try-abort:310 settle:980",
		"record start:891 up-edit:552 up-edit:184 copy:768 patch:112 up-revert:711 settle:411",
		"allow start:760 up-edit:74 copy:790 init:850 clash:349 switch:458 try-abort:172 redo:283 up-revert:50",
		"record start:681 copy:471 up-delete:301 init:450 clash:7 up-rename:989 refresh:432 up-move-out:436 settle:62",
		"record start:274 copy:14 init:230 patch:944 export-series:459 pick:233 continue:67 settle:434",
		"allow start:529 renames:909 up-edit:585 copy:373 up-revert:245 init:597 refresh:951 switch-renames:76 up-move-out:730 sync-commit:467",
		"record start:782 same-repository:563 copy:577 up-delete:261 commit:1 init:172",
		"allow start:274 same-repository:82 copy:278 up-rename:98 init:674",
		"record start:570 same-repository:977 up-edit:403 init:194 sync:232 overwrite:11 settle:617",
		"record start:483 same-repository:132 up-edit:446 copy:666 patch:500 init:813 continue:489 settle:169 up-edit:800 checkout:874 settle:201",
		"record start:817 same-repository:878 copy:586 init:408 up-rename:819 continue:458 settle:60",
		"record start:208 same-repository:311 copy:565 clash:308 commit:1 settle:63",
		"allow start:311 copy:380 init:130 up-move-out:45 up-rename:941 clash:56 redo:460 up-delete:914 settle:82",
		"allow start:411 generator:729 copy:106 init:35 commit:895 edit-output:723 up-edit:213 defer-all:132 settle:425",
		"allow start:411 generator:729 copy:106 up-delete:328 edit-output:723 settle:425",
		"record start:54 same-repository:466 up-edit:779 copy:955 patch:144 init:409 up-edit:620 sync:877 up-edit:929 continue:599",
		"record start:198 copy:347 init:79 up-edit:890 clash:991 up-edit:393 defer-all:580 continue:118",
		"allow start:508 up-edit:623 up-edit:35 copy:64 patch:138 patch:401 init:837 clash:12 up-edit:672 checkout:606 clash:869 choose-folder:786",
		"record start:847 same-repository:173 copy:9 init:355 up-move-out:752 sync:271",
		"record start:1 up-edit:701 up-edit:762 copy:680 patch:104 up-revert:974 up-rename:706 init:929 choose-folder:363",
		"allow start:785 up-edit:378 copy:165 patch:731 scan:237 up-revert:354",
		"allow start:29 upstreams:39 maps:392 up-edit:26 copy:651 up-revert:392 patch:200 settle:774",
		"allow start:767 up-edit:866 up-edit:307 copy:624 patch:320 up-revert:297 settle:738",
		"record start:361 up-edit:731 copy:405 patch:362 import:652 export-series:969 up-revert:36 clash:712 up-revert:294 settle:242",
		"record start:899 copy:116 up-edit:943 up-edit:40 up-edit:99 init:168 patch:554 switch-transform:141 switch-transform:212 up-revert:376 settle:251",
		"allow start:40 up-edit:665 copy:621 up-rename:742 init:377 patch:715 export-series:850 continue:552 clash:747 up-edit:839 settle:105",
		"allow start:755 up-edit:494 up-edit:341 copy:428 patch:188 init:745 pick:339 up-edit:647 sync:577 switch-transform:966",
		"allow start:209 copy:524 init:228 clash:492 up-edit:945 stage:954 refresh:43",
		"record start:281 upstreams:260 copy:276 init:169 sync-one:364 up-move-out:971 commit:645 checkout:113 settle:164",
		"allow start:717 upstreams:292 copy:676 init:990 clash:845 up-rename:863 choose-folder:541",
		"record start:550 transforms:518 copy:786 patch:78 patch:409 init:859 delete:508 switch-transform:292 assist:722 continue:672",
		"allow start:602 renames:418 copy:767 init:986 switch-renames:188 continue:89 switch-renames:746 up-rename:107 settle:223",
		"record start:554 transforms:748 up-edit:987 copy:204 init:19 overwrite:482 clash:464 settle:9",
		"record start:573 maps:138 renames:328 copy:939 init:649 up-replace:225 infer:974 up-move-across:84 sync-commit:638 redo:835 settle:386",
		"allow start:423 upstreams:198 up-edit:329 up-edit:474 copy:784 patch:124 patch:33 init:722 up-revert:261 sync-one:440",
		"record start:317 formatter:916 copy:173 init:637 commit:383 reformat:808 up-edit:948 sync:840 checkout:741 break-tool:527 clash:179",
		"record start:124 transforms:967 copy:973 init:237 up-move-out:171 switch-transform:352 switch-transform:589 settle:704",
		"record start:315 same-repository:669 copy:74 up-rename:341 up-rename:637 init:733 patch:987",
		"allow start:126 copy:588 init:927 up-rename:147 clash:444 pick:3 try-abort:429 expire:348 settle:73",
		"allow start:860 copy:508 init:881 try-abort:628 export-series:453 up-edit:509 up-edit:516 up-revert:500 pick:600 amend-patch:248 settle:447",
		"record start:243 archives:882 copy:232 patch:961 up-delete:281 up-edit:919 settle:612 empty-cache:123 up-reroll:61 settle:139",
		"allow start:568 copy:333 up-add:433 up-rename:989 scan:591",
		"record start:594 maps:460 transforms:897 copy:741 up-edit:338 up-edit:754 patch:351 init:478 switch-transform:643 redo:854 sync:49",
		"record start:187 same-repository:653 up-edit:666 copy:502 up-edit:208 up-edit:746 backport:377 up-revert:717 up-revert:788 init:432",
		"allow start:866 copy:105 up-delete:194 init:702 move-folder:830 settle:312 sync-commit:60",
		"record start:765 copy:862 up-rename:562 init:105 refresh:412 pick:6",
		"allow start:819 up-edit:817 up-edit:771 copy:442 patch:293 init:806 patch:162 export-series:286 switch-transform:876 try-abort:732 continue:549",
		"allow start:924 copy:225 up-rename:510 init:839 defer-all:765 redo:683 continue:290",
		"record start:498 copy:557 init:348 rename:481 up-move-out:508 up-rename:390 settle:744 settle:194",
		"allow start:8 same-repository:309 copy:70 patch:45 patch:327 up-edit:902 up-edit:464 init:915 defer-all:482",
		"record start:937 generator:734 copy:178 init:793 commit:193 edit-output:987 rename:733 checkout:731 up-delete:177 settle:881",
		"record start:687 same-repository:206 up-edit:899 copy:350 init:355 overwrite:789 try-abort:784 edit:964 edit:947 settle:326",
		"record start:699 upstreams:300 maps:256 copy:214 infer:967 up-move-out:928 settle:261",
		"record start:805 copy:228 import:939 clash:772 redo:393 continue:799",
		"record start:681 copy:815 up-rename:47 rename:412 settle:238 up-move-out:933 settle:576",
		"record start:426 upstreams:563 copy:306 init:532 switch:464 continue:371 merge:221 pick:457 patch:206 continue:673",
		"record start:828 copy:638 patch:341 up-rename:590 up-delete:656 up-add:381 up-edit:727 init:970 commit:502 pick:655 switch-transform:928 settle:136",
		"record start:414 copy:611 init:671 up-rename:312 abort:177 up-revert:310 settle:310",
		"allow start:43 same-repository:607 transforms:670 copy:726 up-rename:90 backport:476 init:156 up-add:698 clash:506 up-rename:62 choose-folder:517",
		"allow start:337 same-repository:439 up-edit:98 copy:376 patch:486 up-revert:8 up-add:685 up-edit:693 settle:171",
		"allow start:500 same-repository:380 up-edit:260 copy:527 patch:453 patch:610 patch:129 up-delete:352 init:884 up-revert:508",
		"record start:354 copy:973 init:153 patch:570 clash:373 clash:560 continue:358 overwrite:45 up-edit:942 clash:28 settle:174",
		"record start:354 copy:973 init:153 patch:570 clash:373 clash:560 continue:358 overwrite:45 up-edit:942 clash:28 settle:174",
	} {
		h, err := parseHistory(text)
		if err != nil {
			t.Fatal(err)
		}
		if w := r.play(h); w.fault != nil {
			t.Error(report(h, w))
		}
	}
}
