package origin

import (
	"bytes"
	"errors"
	"hash/maphash"
	"strings"

	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/gitrepo"
	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/parallel"
	"github.com/driftgate/driftgate/internal/text/lookalike"
	"github.com/driftgate/driftgate/internal/workspace"
)

// score is how well an upstream tree matches our files.
type score struct {
	points, shared int
	state          uint64 // Equal for trees that hold the same versions of them.
}

// node is a name on the way to the sources of our files.
type node struct {
	children map[string]*node
	copies   []*drift.Path
}

type visit struct {
	*node
	file drift.File
}

// scorer visits each version of each folder once, however many commits share it.
type scorer struct {
	side    *workspace.Side
	method  Method
	root    *node
	seed    maphash.Seed
	folders map[visit]score
	points  map[visit]int // Of the files whose content has been compared.
}

func newScorer(side *workspace.Side, files []drift.Path, method Method) *scorer {
	s := &scorer{side: side, method: method, root: &node{}, seed: maphash.MakeSeed(), folders: map[visit]score{}, points: map[visit]int{}}
	for i := range files {
		at := s.root
		for name := range strings.SplitSeq(files[i].Source, "/") {
			if at.children == nil {
				at.children = map[string]*node{}
			}
			if at.children[name] == nil {
				at.children[name] = &node{}
			}
			at = at.children[name]
		}
		at.copies = append(at.copies, &files[i])
	}
	return s
}

func (s *scorer) scoreAll(commits []gitrepo.LogEntry) ([]score, error) {
	// Reading is the slow part, and can be shared out. The trees are then in the cache.
	_ = parallel.Each(len(commits), func(i int) error {
		_, err := object.ReadTree(s.side.Upstream, commits[i].Tree)
		return err
	})
	var unread []visit
	scores, err := s.walkAll(commits, func(v visit) { unread = append(unread, v) })
	if err != nil || len(unread) == 0 {
		return scores, err
	}
	if err := s.compareContents(unread); err != nil {
		return nil, err
	}
	clear(s.folders)
	return s.walkAll(commits, func(visit) {})
}

func (s *scorer) walkAll(commits []gitrepo.LogEntry, unread func(visit)) (scores []score, err error) {
	scores = make([]score, len(commits))
	for i, commit := range commits {
		if scores[i], err = s.walk(visit{s.root, drift.File{Blob: commit.Tree, Mode: object.Folder}}, unread); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

func (s *scorer) walk(v visit, unread func(visit)) (total score, err error) {
	if v.file.Mode != object.Folder {
		return s.leaf(v, unread), nil
	}
	if known, ok := s.folders[v]; ok || v.children == nil {
		return known, nil
	}
	tree, err := object.ReadTree(s.side.Upstream, v.file.Blob)
	var entry object.Entry
	for err == nil && object.NextEntry(&tree, &entry) {
		if child := v.children[entry.Name]; child != nil {
			var part score
			part, err = s.walk(visit{child, entry.File}, unread)
			total = score{total.points + part.points, total.shared + part.shared, total.state + part.state}
		}
	}
	s.folders[v] = total
	return total, err
}

func (s *scorer) leaf(v visit, unread func(visit)) score {
	if len(v.copies) == 0 {
		return score{}
	}
	result := score{shared: len(v.copies), state: maphash.Comparable(s.seed, v)}
	if s.method == Exact {
		for _, copied := range v.copies {
			if copied.Downstream.Blob == v.file.Blob {
				result.points++
			}
		}
		return result
	}
	points, known := s.points[v]
	if !known {
		s.points[v] = 0
		unread(v)
	}
	result.points = points
	return result
}

func (s *scorer) compareContents(versions []visit) error {
	files := make([]drift.File, len(versions))
	for i, v := range versions {
		files[i] = v.file
	}
	if err := object.Prefetch(s.side.Upstream, files); err != nil {
		return err
	}
	points := make([]int, len(versions))
	err := parallel.Each(len(versions), func(i int) error {
		for _, copied := range versions[i].copies {
			theirs, err := s.side.ExpectedContent(copied.Name, versions[i].file)
			ours, oursErr := s.side.Downstream.Content(copied.Downstream)
			// A version that is lost or huge is just no evidence.
			if err = errors.Join(err, oursErr); errors.Is(err, object.ErrMissing) || errors.Is(err, object.ErrTooLarge) {
				continue
			} else if err != nil {
				return err
			}
			if s.method == Lines {
				points[i] += lineAgreement(theirs, ours)
			} else if bytes.Equal(theirs, ours) || lookalike.WhitespaceOnly(lookalike.Body(copied.Name, theirs), lookalike.Body(copied.Name, ours)) {
				points[i]++
			}
		}
		return nil
	})
	for i, v := range versions {
		s.points[v] = points[i]
	}
	return err
}

// lineAgreement is the number of lines that both have, less those that only theirs has.
// Ours is the same for every commit, so this ranks them as the distance would.
func lineAgreement(theirs, ours []byte) (points int) {
	available := map[string]int{}
	for line := range bytes.Lines(ours) {
		available[string(bytes.TrimSpace(line))]++
	}
	for line := range bytes.Lines(theirs) {
		if text := string(bytes.TrimSpace(line)); available[text] > 0 {
			available[text]--
			points++
		} else {
			points--
		}
	}
	return points
}
