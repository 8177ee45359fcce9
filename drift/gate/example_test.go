package gate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/driftgate/driftgate/drift/gate"
)

func ExampleCheck() {
	downstream, remove := driftedCopy()
	defer remove()

	result, err := gate.Check(context.Background(), gate.Options{Dir: downstream})
	if err != nil {
		fmt.Println("no verdict:", err)
		return
	}
	fmt.Println(result.Verdict)
	for _, upstream := range result.Upstreams {
		for _, finding := range upstream.Findings {
			fmt.Println(finding.Path, finding.Kind)
		}
	}
	// Output:
	// FAIL
	// deps/hello.txt upstream-changed
}

// Open gives real repositories to the packages that work on snapshots.
func ExampleOpen() {
	downstream, remove := driftedCopy()
	defer remove()

	inputs, release, err := gate.Open(context.Background(), gate.Options{Dir: downstream})
	must(err)
	defer release()
	judged, compared := gate.Judge(inputs[0])
	for _, path := range compared.Paths {
		theirs, err := inputs[0].Upstream.Content(path.Upstream)
		must(err)
		fmt.Printf("%s: upstream's %s says %q\n", judged.Verdict, path.Source, theirs)
	}
	// Output:
	// FAIL: upstream's hello.txt says "hello again\n"
}

// driftedCopy makes a repository with a copy of a file that upstream has changed since.
func driftedCopy() (downstream string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	commit := func(repository string, files map[string]string) string {
		root := filepath.Join(dir, repository)
		git := func(args ...string) string {
			out, err := exec.CommandContext(context.Background(), "git", append([]string{"-C", root}, args...)...).Output()
			must(err)
			return string(out)
		}
		for path, content := range files {
			must(os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o700))
			must(os.WriteFile(filepath.Join(root, path), []byte(content), 0o600))
		}
		git("init")
		git("add", ".")
		git("-c", "maintenance.auto=false", "commit", "--message=Change the files")
		return git("rev-parse", "HEAD")
	}
	pin := commit("upstream", map[string]string{"hello.txt": "hello\n"})
	commit("downstream", map[string]string{
		"deps/hello.txt":     "hello\n",
		"driftgate.toml":     "[[upstream]]\nurl = '../upstream'\n[[upstream.map]]\nto = 'deps'\n",
		"drift-baseline.tsv": "# driftgate-baseline: 1\n# upstream-commit: " + pin + "deps/hello.txt\tce013625030ba8dba906f756967f9e9ca394464a\n",
	})
	commit("upstream", map[string]string{"hello.txt": "hello again\n"})
	return filepath.Join(dir, "downstream"), func() { must(os.RemoveAll(dir)) }
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
