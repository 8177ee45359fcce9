package origin

// findInStandIns notes the copies that are older than the one version that was named. Earlier releases,
// or for originals in the same repository our own commits, stand in for upstream's history.
func (s *search) findInStandIns(found *Origin) error {
	differing, err := s.differingFrom(found.ID)
	if err != nil || len(differing) == 0 {
		return err
	}
	commits, err := s.firstParents(found.ID, s.sources(differing))
	if err != nil {
		return err
	}
	for _, commit := range commits {
		if commit.Release != "" {
			found.Compared = append(found.Compared, commit.Release)
		}
	}
	l := newLine(commits, differing)
	if len(commits) < 2 || len(l.commits) == 0 {
		return nil
	}
	l.hasFollowedMoves = true // A stand-in's move is not followed.
	if err := s.findOlder(l, l.end(), found); err != nil {
		return err
	}
	if len(found.Compared) == 0 {
		found.Doubtful = nil // With the original in the same tree, a person needs no hint to compare the two.
	}
	return nil
}
