package origin

import (
	"github.com/driftgate/driftgate/drift"
	"github.com/driftgate/driftgate/internal/object"
)

// at assesses a commit that is already chosen. Only the files that differ from it need their history.
func (s *search) at(id object.ID, method Method) (*Origin, error) {
	differing, err := s.differingFrom(id)
	if err != nil {
		return nil, err
	}
	found := newOrigin(id, method)
	found.Equal = len(s.copies) - len(differing)
	found.Shared = found.Equal
	if len(differing) == 0 {
		return found, nil
	}
	l, err := s.lineOf(id, differing)
	if err != nil {
		return nil, err
	}
	return found, s.assess(l, l.end(), found)
}

func (s *search) differingFrom(id object.ID) (differing []*copied, err error) {
	in, err := s.Side.At(id)
	if err != nil {
		return nil, err
	}
	versions := make([]drift.File, len(s.copies))
	var readings []reading
	for i, c := range s.copies {
		if versions[i], err = in.Upstream.File(c.Source); err != nil {
			return nil, err
		}
		if _, known := c.fitOf(versions[i]); !known {
			readings = append(readings, reading{c, versions[i : i+1]})
		}
	}
	if err := s.read(readings); err != nil {
		return nil, err
	}
	for i, c := range s.copies {
		if found, _ := c.fitOf(versions[i]); found != equalFit(true) {
			differing = append(differing, c)
		}
	}
	return differing, nil
}

// assess notes how the files of a line stand to one of its commits.
func (s *search) assess(l *line, pin int, found *Origin) error {
	if err := s.findOlder(l, pin, found); err != nil {
		return err
	}
	found.Unrelated = l.unrelated()
	for _, t := range l.tracks {
		if t.versions[t.at(pin)].Exists() {
			found.Shared++
		}
		switch t.fitAt(t.at(pin)).likeness {
		case equal:
			found.Equal++
		case alike:
			found.Alike++
		case patched, unrelated:
		}
	}
	return nil
}

func (s *search) listTies(l *line, ties []int, found *Origin) {
	found.MoreTies = max(0, len(ties)-mostTies)
	for _, commit := range ties[:len(ties)-found.MoreTies] {
		found.Ties = append(found.Ties, l.commits[commit])
	}
}
