package recipes

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/driftgate/driftgate/internal/testing/gittest"
)

const module = "github.com/driftgate/driftgate"

// smallProgram stands in for driftgate's sources, since each of these tests builds several times.
func smallProgram(says string) gittest.Files {
	return gittest.Files{
		"go.mod":                "module " + module + "\n\ngo 1.21\n",
		"cmd/driftgate/main.go": fmt.Sprintf("package main\n\nfunc main() { println(%q) }\n", says),
	}
}

// prepare plays the Action's steps before the last on a new runner, with a folder as GitHub's cache.
// It returns what the binary says, and whether Go was set up.
func prepare(t *testing.T, sources, cache string) (says string, needsGo bool) {
	t.Helper()
	temp, values := t.TempDir(), map[string]string{}
	output := filepath.Join(temp, "output")
	env := []string{"GITHUB_ACTION_PATH=" + sources, "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + output, "GOFLAGS=-mod=vendor"}
	steps := readYAML[action](t, "action.yml").Runs.Steps
	for _, step := range steps[:len(steps)-1] {
		if terms := strings.Fields(step.If); len(terms) > 0 && (values[terms[0]] == strings.Trim(terms[2], "'")) != (terms[1] == "==") {
			continue
		}
		input := func(name string) string { return values[strings.Trim(step.With[name], "${} ")] }
		switch uses, _, _ := strings.Cut(step.Uses, "@"); uses {
		case "actions/setup-go":
			needsGo = true
		case "actions/cache/restore":
			if _, err := os.Stat(filepath.Join(cache, input("key"))); err == nil {
				must(t, os.CopyFS(input("path"), os.DirFS(filepath.Join(cache, input("key")))))
				values["steps."+step.ID+".outputs.cache-hit"] = "true"
			}
		case "actions/cache/save":
			must(t, os.CopyFS(filepath.Join(cache, input("key")), os.DirFS(input("path"))))
		default:
			must(t, os.WriteFile(output, nil, 0o600))
			shell(t, temp, step.Run, env, 0)
			values["steps."+step.ID+".outcome"] = "success"
			for _, pair := range regexp.MustCompile(`(\w+)=(.*)`).FindAllStringSubmatch(read(t, output), -1) {
				values["steps."+step.ID+".outputs."+pair[1]] = pair[2]
			}
		}
	}
	// The last step finds it in this way, and must not need Go.
	return shell(t, temp, `"$(bash "$GITHUB_ACTION_PATH/scripts/action-build.sh")/driftgate"`, append(env, "GOROOT=/nowhere"), 0), needsGo
}

func TestTheActionBuildsEachVersionOnce(t *testing.T) {
	sources, cache := scriptAlone(t), t.TempDir()
	for _, run := range []struct {
		version string
		builds  bool
	}{{"one", true}, {"one", false}, {"two", true}, {"one", false}} {
		for name, content := range smallProgram(run.version) {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(sources, name)), 0o700))
			must(t, os.WriteFile(filepath.Join(sources, name), []byte(content), 0o600))
		}
		if says, builds := prepare(t, sources, cache); says != run.version+"\n" || builds != run.builds {
			t.Fatalf("%+v: it says %q, and was built: %t", run, says, builds)
		}
	}
}

// publish makes a version the one that main stands for, in a folder that Go reads as a module proxy.
func publish(t *testing.T, proxy, version string) (archive string) {
	t.Helper()
	folder, sources := filepath.Join(proxy, module, "@v"), smallProgram(version)
	var packed bytes.Buffer
	packer := zip.NewWriter(&packed)
	for name, content := range sources {
		file, err := packer.Create(module + "@" + version + "/" + name)
		must(t, err)
		fmt.Fprint(file, content)
	}
	must(t, packer.Close())
	must(t, os.MkdirAll(folder, 0o700))
	info := fmt.Sprintf(`{"Version": %q}`, version)
	for name, content := range map[string]string{
		"list": version, "main.info": info, version + ".info": info, version + ".mod": sources["go.mod"], version + ".zip": packed.String(),
	} {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return filepath.Join(folder, version+".zip")
}

func TestTheGitLabJobsBuildEachVersionOnceUnderAProjectsOwnSettings(t *testing.T) {
	template := readYAML[map[string]struct {
		Before []string `yaml:"before_script"`
		Cache  struct{ Paths []string }
	}](t, "docs/examples/gitlab-ci.yml")[".driftgate"]
	proxy, cache := t.TempDir(), t.TempDir()
	job := func(change gittest.Files, exit int, says string) {
		t.Helper()
		repo := gittest.New(t)
		repo.Commit(change)
		kept := repo.Path(template.Cache.Paths[0])
		must(t, os.CopyFS(kept, os.DirFS(cache)))
		log := shell(t, repo.Dir, strings.Join(append(template.Before, "driftgate", "git status --porcelain"), "\n"), []string{
			"DRIFTGATE_VERSION=main", "GOPROXY=file://" + proxy, "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "TMPDIR=" + t.TempDir(),
			"GOFLAGS=-mod=vendor", "GOPATH=" + repo.Path(".go"), "GOBIN=" + repo.Path("bin"), "GOCACHE=" + repo.Path(".cache"), "GOOS=plan9",
		}, exit)
		if !strings.HasSuffix(log, says+"\n") {
			t.Fatalf("want it to end with %q:\n%s", says, log)
		}
		cache = kept
	}
	project := gittest.Files{"go.mod": "module example.org/app\n\ngo 1.999\n"}
	archive := publish(t, proxy, "v0.1.0")
	job(project, 0, "v0.1.0")
	must(t, os.Remove(archive))
	job(project, 0, "v0.1.0")
	publish(t, proxy, "v0.2.0")
	job(project, 0, "v0.2.0")
	job(gittest.Files{template.Cache.Paths[0] + "/note": "mine\n"}, 2, "is committed; remove it")
}
