package upkeep_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/driftgate/driftgate/drift/gate"
	"github.com/driftgate/driftgate/internal/task"
	"github.com/driftgate/driftgate/internal/task/adopt"
	"github.com/driftgate/driftgate/internal/task/review"
	"github.com/driftgate/driftgate/internal/task/upkeep"
	"github.com/driftgate/driftgate/internal/testing/gittest"
	"github.com/driftgate/driftgate/internal/workspace"
	"github.com/driftgate/driftgate/mirror"
)

// diskRig does what the commands do, in real repositories.
type diskRig struct {
	*testing.T
	up, down *gittest.Repo
}

func newDiskRig(t *testing.T, config string) rig {
	d := &diskRig{t, gittest.New(t), gittest.New(t)}
	d.down.Write(gittest.Files{"driftgate.toml": fmt.Sprintf("[[upstream]]\nname = 'core'\nurl = %q\n%s", d.up.Dir, config)})
	return d
}

func (d *diskRig) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *diskRig) replace(repo *gittest.Repo, folder string, files tree) {
	repo.Remove(folder)
	for name, f := range files {
		if repo.Write(gittest.Files{folder + name: f.text}); f.executable {
			d.check(os.Chmod(repo.Path(folder+name), 0o700))
		}
	}
}

func (d *diskRig) publish(upstream tree) {
	d.replace(d.up, "src/", upstream)
	d.up.Commit(nil)
}

func (d *diskRig) hold(files tree) { d.replace(d.down, "lib/", files) }

func (d *diskRig) commit() { d.down.Commit(nil) }

func (d *diskRig) held() tree {
	files := tree{}
	d.check(fs.WalkDir(os.DirFS(d.down.Path("lib")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = file{d.down.Read("lib/" + name), must(entry.Info())(d.T).Mode()&0o100 != 0}
		}
		return err
	}))
	return files
}

func (d *diskRig) adopt() {
	checkout := must(task.Lock(d.Context(), d.down.Dir, false))(d.T)
	defer checkout.Close()
	must(adopt.Init(checkout, adopt.Request{Options: workspace.Options{Dir: d.down.Dir}}))(d.T)
}

func (d *diskRig) record(request mirror.Request) []mirror.Step {
	checkout := must(task.Lock(d.Context(), d.down.Dir, false))(d.T)
	defer checkout.Close()
	if slices.Equal(request.Paths, []string{""}) {
		request.Paths = nil
	} else if len(request.Paths) == 0 {
		return nil
	}
	result := must(upkeep.Record(checkout, upkeep.RecordRequest{Workspace: workspace.Options{Dir: d.down.Dir}, Request: request}))(d.T)
	return result.Open()
}

func (d *diskRig) sync(choices mirror.Choices) (mirror.Plan, bool) {
	checkout := must(task.Lock(d.Context(), d.down.Dir, false))(d.T)
	defer checkout.Close()
	outcome := must(upkeep.Sync(d.Context(), checkout, upkeep.SyncRequest{Workspace: workspace.Options{Dir: d.down.Dir}, Choices: choices, Messages: io.Discard}))(d.T)
	return outcome.Upstreams[0].Plan, must(gate.Check(d.Context(), gate.Options{Dir: d.down.Dir}))(d.T).Verdict == gate.Pass
}

// review works in a fresh clone, which has none of the blobs that were never committed.
func (d *diskRig) review() (review.Audit, bool) {
	clone := d.down.Clone()
	w := must(workspace.Open(d.Context(), workspace.Options{Dir: clone.Dir, Rev: "HEAD", Pinned: true, History: true}))(d.T)
	defer w.Close()
	result := must(review.Run(w, "HEAD^"))(d.T)
	live := must(gate.Check(d.Context(), gate.Options{Dir: clone.Dir}))(d.T)
	return *result.Audits["core"], result.Verdict == gate.Pass && live.Verdict == gate.Pass
}
