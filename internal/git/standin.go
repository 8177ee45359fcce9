package git

import (
	"os"
	"path/filepath"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/text/quote"
)

// InitStandIn makes dir, which holds a copy of the working tree, a repository with this one's HEAD, tags and history.
// It borrows the objects and has no remote, so no git command that runs there can change this repository.
func (r *Repo) InitStandIn(dir string) error {
	git := func(args ...string) *command {
		return (&command{ctx: r.ctx, dir: dir, args: args}).set("core.hooksPath", os.DevNull)
	}
	format := "sha1"
	if r.Format == object.SHA256 {
		format = "sha256"
	}
	if err := git("init", "--quiet", "--template=", "--object-format="+format).with("GIT_DEFAULT_REF_FORMAT=files").run(); err != nil {
		return err
	}
	head, err := r.Head()
	if err != nil || head.ID.IsZero() {
		return err
	}
	tags, err := r.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags").output()
	if err != nil {
		return err
	}
	files := map[string]string{
		"HEAD":                    head.ID.String() + "\n",
		"packed-refs":             tags,
		"objects/info/alternates": quote.Always(filepath.Join(r.commonDir, "objects")) + "\n",
	}
	if shallow, err := os.ReadFile(filepath.Join(r.commonDir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, ".git", filepath.FromSlash(name)), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return git("read-tree", "HEAD").run()
}
