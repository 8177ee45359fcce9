// Mutate measures how many planted faults the tests of a package notice. scripts/mutate runs it.
//
// It builds each test binary once, with all mutants in it, and an environment variable switches one on.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// switchSource joins the mutated package.
const switchSource = `package %s

import (
	mutantos "os"
	mutantstrconv "strconv"
)

var mutantNumber, mutantUnset = mutantstrconv.Atoi(mutantos.Getenv("DRIFTGATE_MUTANT"))

func mutated(number int) bool { return mutantUnset == nil && number == mutantNumber }
`

type options struct {
	sample int
	seed   uint64
	match  string
	skip   string
}

func main() {
	var o options
	flag.IntVar(&o.sample, "sample", 0, "try only this many mutants of each package")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the sample")
	flag.StringVar(&o.match, "match", "", "try only the mutants whose line of the report holds this text")
	flag.StringVar(&o.skip, "skip", "", "leave out the tests that this pattern matches, as go test does")
	flag.Parse()
	for _, target := range flag.Args() {
		if err := o.measure(context.Background(), target, os.Stdout); err != nil {
			fmt.Fprintf(os.Stderr, "mutate: %s: %v\n", target, err)
			os.Exit(2)
		}
	}
}

// measure takes a target of the form FOLDER or FOLDER=TESTS,TESTS, and reports each survivor and the score.
func (o options) measure(ctx context.Context, target string, report io.Writer) error {
	folder, testFolders, named := strings.Cut(target, "=")
	if !named {
		testFolders = folder
	}
	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	overlay, mutants, err := writeOverlay(folder, scratch)
	if err != nil {
		return err
	}
	var suites []suite
	for i, tests := range strings.Split(testFolders, ",") {
		s, err := o.buildSuite(ctx, tests, overlay, filepath.Join(scratch, strconv.Itoa(i)+".test"))
		if err != nil {
			return err
		}
		suites = append(suites, s)
	}
	chosen, killed := o.choose(mutants), 0
	for _, number := range chosen {
		if slices.ContainsFunc(suites, func(s suite) bool { return s.kills(ctx, number) }) {
			killed++
		} else if _, err := fmt.Fprintln(report, mutants[number]); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(report, "%s: killed %d of %d tried, out of %d mutants\n", folder, killed, len(chosen), len(mutants))
	return err
}

func (o options) choose(mutants []mutant) []int {
	numbers := rand.New(rand.NewPCG(o.seed, 0)).Perm(len(mutants)) //nolint:gosec // The sample must repeat.
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return !strings.Contains(mutants[n].String(), o.match) })
	if o.sample > 0 && o.sample < len(numbers) {
		numbers = numbers[:o.sample]
	}
	slices.Sort(numbers)
	return numbers
}

// writeOverlay instruments a package, and returns the file for go's -overlay flag.
func writeOverlay(folder, scratch string) (overlay string, mutants []mutant, err error) {
	pkg, err := build.ImportDir(folder, 0)
	if err != nil {
		return "", nil, err
	}
	sources := map[string]string{"mutated.go": fmt.Sprintf(switchSource, pkg.Name)}
	for _, name := range pkg.GoFiles {
		source, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return "", nil, err
		}
		if sources[name], mutants, err = instrument(filepath.Join(folder, name), string(source), mutants); err != nil {
			return "", nil, err
		}
	}
	replacements := map[string]string{}
	for name, source := range sources {
		replacements[filepath.Join(folder, name)] = filepath.Join(scratch, name)
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(source), 0o600); err != nil {
			return "", nil, err
		}
	}
	encoded, err := json.Marshal(struct{ Replace map[string]string }{replacements})
	if err != nil {
		return "", nil, err
	}
	overlay = filepath.Join(scratch, "overlay.json")
	return overlay, mutants, os.WriteFile(overlay, encoded, 0o600)
}

// suite is the test binary of one package.
type suite struct {
	folder, binary string
	skip           string
	patience       time.Duration // After this, a mutant counts as an endless loop.
}

func (o options) buildSuite(ctx context.Context, folder, overlay, binary string) (suite, error) {
	if out, err := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, "./"+folder).CombinedOutput(); err != nil {
		return suite{}, fmt.Errorf("building the tests of %s: %w\n%s", folder, err, out)
	}
	s, start := suite{folder, binary, o.skip, time.Hour}, time.Now()
	if out, err := s.run(ctx, "none"); err != nil {
		return suite{}, fmt.Errorf("the tests of %s fail without a mutant: %w\n%s", folder, err, out)
	}
	s.patience = 5*time.Since(start) + 5*time.Second
	return s, nil
}

func (s suite) run(ctx context.Context, mutant string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, s.binary, "-test.failfast", "-test.skip="+s.skip, "-test.timeout="+s.patience.String())
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.folder, append(os.Environ(), "DRIFTGATE_MUTANT="+mutant), time.Second
	return cmd.CombinedOutput()
}

func (s suite) kills(ctx context.Context, number int) bool {
	_, err := s.run(ctx, strconv.Itoa(number))
	_, failed := errors.AsType[*exec.ExitError](err)
	return failed
}
