package adopt

import "github.com/driftgate/driftgate/internal/source"

// followReleases makes a copy of a release follow all later ones, unless the user has said what to follow.
// On the default branch it would be red from the first day, for changes that nobody has released.
func (d *draft) followReleases(adopted *Adopted) error {
	added := d.addition
	if adopted.Release.Tag == "" || added.Ref+added.Tags != "" {
		return nil
	}
	side, err := d.load(d.scope())
	if err != nil {
		return err
	}
	line := side.Releases.LineFrom(adopted.Commit)
	if line.Range == "" {
		return nil
	}
	added.Tags = line.Range
	if len(added.TagPattern) == 0 {
		added.TagPattern, adopted.GuessedPatterns = line.Patterns, line.Patterns
	}
	if err := d.open(); err != nil {
		return err
	}
	tip, name, err := source.Tracked(side.Source, d.scope())
	adopted.Tip, adopted.Follows = tip.ID, line.Range
	adopted.Newest = source.NewReleases(side.Source, d.scope(), nil).Newest(adopted.Commit, tip.ID, name)
	return err
}
