//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

// fork is an upstream, and a downstream that patches one file in a hundred.
type fork struct {
	b        *testing.B
	binary   string
	up, down *gittest.Repo
	files    int
	exitCode int // What driftgate must end with.
}

// fileName spreads the files over folders of twelve, four levels deep.
func fileName(n int) string {
	folders := ""
	for level, rest := 0, n/12; level < 3; level, rest = level+1, rest/12 {
		folders = fmt.Sprintf("d%d/", rest%12) + folders
	}
	return fmt.Sprintf("src/top%d/%sunit_%d.c", n/(12*12*12*12), folders, n)
}

// unit returns the text of a file, with one of its lines changed, or none for 0.
func unit(n, lines, editedLine int) string {
	var text strings.Builder
	for line := 1; line <= lines; line++ {
		if line == editedLine {
			text.WriteString("static ")
		}
		fmt.Fprintf(&text, "int unit%d_%d = %d;\n", n, line, line)
	}
	return text.String()
}

// importFiles commits every step-th file on main, with one of its twelve lines replaced.
func (f *fork) importFiles(repo *gittest.Repo, parent string, step, editedLine int) {
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Test <test@example.invalid> 1800000000 +0000\ndata 0\n" + parent)
	for n := 0; n < f.files; n += step {
		text := unit(n, 12, editedLine)
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s", fileName(n), len(text), text)
	}
	repo.Feed(stream.String(), "fast-import", "--quiet")
}

func newEmptyFork(b *testing.B) *fork {
	b.Helper()
	f := &fork{b: b, binary: filepath.Join(b.TempDir(), "driftgate"), up: gittest.New(b), down: gittest.New(b)}
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", f.binary, "../../../cmd/driftgate").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return f
}

// newFork adopts the downstream's folder with the binary, without a checkout.
func newFork(b *testing.B, files int, folder string) *fork {
	b.Helper()
	f := newEmptyFork(b)
	f.files = files
	f.importFiles(f.up, "", 1, 0)
	pin := f.up.Git("rev-parse", "main")
	f.down.Git("fetch", "--quiet", "--keep", f.up.Dir, "main")
	f.importFiles(f.down, "from "+pin+"\n", 100, 11)

	rows := []string{"# driftgate-baseline: 1", "# upstream-commit: " + pin}
	ours := strings.Split(f.down.Git("ls-tree", "-r", "--format=%(objectname)", "main", folder), "\n")
	for i, row := range strings.Split(f.up.Git("ls-tree", "-r", "--format=%(path)%x09%(objectname)", "main", folder), "\n") {
		if !strings.HasSuffix(row, ours[i]) {
			row = "# Divergence: Ours is static.\n" + row + "\t" + ours[i] + "\tpatch"
		}
		rows = append(rows, row)
	}
	stream := "commit refs/heads/main\ncommitter Test <test@example.invalid> 1800000000 +0000\ndata 0\nfrom refs/heads/main^0\n"
	for name, content := range map[string]string{
		"drift-baseline.tsv": strings.Join(rows, "\n") + "\n",
		"driftgate.toml":     fmt.Sprintf("[[upstream]]\nurl = %q\nref = \"main\"\n[[upstream.map]]\nfrom = %q\n", f.up.Dir, folder),
	} {
		stream += fmt.Sprintf("M 100644 inline %s\ndata %d\n%s", name, len(content), content)
	}
	f.down.Feed(stream, "fast-import", "--quiet")
	return f
}

func (f *fork) git(repo *gittest.Repo, args ...string) {
	f.run(0, repo, "git", args)
}

func (f *fork) run(exitCode int, repo *gittest.Repo, program string, args []string) {
	cmd := exec.CommandContext(f.b.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = repo.Dir, append(os.Environ(), gittest.Environment()...), os.Stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exitCode {
		f.b.Fatalf("%s %s: %v, want the exit code %d", program, args, err, exitCode)
	}
}

func (f *fork) driftgate(args ...string) func() {
	return func() { f.run(f.exitCode, f.down, f.binary, args) }
}

func (f *fork) listBothTrees() {
	f.git(f.up, "ls-tree", "-r", "main")
	f.git(f.down, "ls-tree", "-r", "main")
}

// checkOut waits until the files are older than the index, or git would read them all again.
func (f *fork) checkOut(commit string) {
	f.down.Git("reset", "--quiet", "--hard", commit)
	time.Sleep(1100 * time.Millisecond)
	f.down.Git("status", "--porcelain")
}

// compare runs the jobs in turn, and reports the first's median, and its ratio to the second's: by the clock, and in processor time.
func compare(b *testing.B, prepare func(), jobs ...func()) {
	b.Helper()
	took, used := make([][]time.Duration, len(jobs)), make([][]time.Duration, len(jobs))
	for b.Loop() {
		for i, job := range jobs {
			prepare()
			began, before := time.Now(), childrensTime()
			job()
			took[i], used[i] = append(took[i], time.Since(began)), append(used[i], childrensTime()-before)
		}
	}
	b.ReportMetric(0, "ns/op")
	for prefix, times := range map[string][][]time.Duration{"": took, "cpu-": used} {
		median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() * 1000 }
		b.ReportMetric(median(0), prefix+"ms")
		if len(jobs) > 1 {
			b.ReportMetric(median(1), prefix+"ms-beside")
			b.ReportMetric(median(0)/median(1), prefix+"ratio")
		}
	}
}

// childrensTime returns the processor time of all the programs that have ended so far.
func childrensTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func nothing() {}

// peakMegabytes runs driftgate below a fresh shell: a direct child would count this process's memory as its own.
func (f *fork) peakMegabytes(args ...string) float64 {
	cmd := exec.CommandContext(f.b.Context(), "sh", append([]string{"-c", `"$@" >/dev/null & pid=$!
		while peak=$(grep VmHWM /proc/$pid/status 2>/dev/null); do last=$peak; sleep 0.005; done; wait $pid && echo $last`, "sh", f.binary}, args...)...)
	cmd.Dir = f.down.Dir
	out, err := cmd.Output()
	var kilobytes float64
	if _, scanErr := fmt.Sscanf(string(out), "VmHWM: %f kB", &kilobytes); err != nil || scanErr != nil {
		f.b.Fatal(err, scanErr)
	}
	return kilobytes * 1024 / 1e6
}
