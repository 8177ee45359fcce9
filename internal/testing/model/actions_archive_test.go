package model

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// In this shape each of upstream's commits is a release, and the gate reads only its tar file and its tag.

const archiveLocation = "../releases/up-{version}.tar"

func (w *world) useArchives() {
	w.say("upstream: publish each commit as %s", archiveLocation)
	w.up.publishes = true
	w.up.publish(len(w.up.commits))
}

// publish packs the tip as version 1.minor.
func (u *upstream) publish(minor int) {
	c := &u.commits[len(u.commits)-1]
	c.minor = minor
	var packed bytes.Buffer
	packer := tar.NewWriter(&packed)
	for _, path := range sortedKeys(c.files) {
		content := []byte(join(c.files[path].lines))
		must(packer.WriteHeader(&tar.Header{Name: "up-" + c.version() + "/" + path, Mode: 0o644, Size: int64(len(content))}))
		_, err := packer.Write(content)
		must(err)
	}
	must(packer.Close())
	c.sha256 = fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
	writeFile(filepath.Join(u.dir(c.repository), strings.Replace(archiveLocation, "{version}", c.version(), 1)), packed.String())
	writeFile(filepath.Join(u.dir(c.repository), "refs", "tags", "v"+c.version()), c.id+"\n")
}

func (c upstreamCommit) version() string { return fmt.Sprint("1.", c.minor) }

// upstreamRerolls puts other bytes under the newest version. The user may take them at once.
func (w *world) upstreamRerolls() {
	if !w.up.publishes {
		return
	}
	minor := w.up.tip().minor
	w.up.publishes = false
	w.upstreamEdits()
	w.up.publishes = true
	w.up.publish(minor)
	w.say("upstream: publish that as %s again", w.up.tip().version())
	if w.judge(); !w.oneIn(4) {
		w.advance(consent{}, "sync", "--allow-rewind")
	}
}

// emptyCache leaves a sync to fetch its merge bases again.
func (w *world) emptyCache() {
	cache := filepath.Join(filepath.Dir(w.dir), "cache")
	if _, err := os.Stat(cache); !errors.Is(err, os.ErrNotExist) {
		w.say("we: empty the cache")
		must(os.RemoveAll(cache))
		w.verdict = unknown
	}
}

// copiedVersion is the user's word on where the copy came from, which is all that init has without a history.
func (w *world) copiedVersion() []string {
	if !w.up.publishes {
		return nil
	}
	return []string{"--at", w.up.commits[w.copied].version()}
}
