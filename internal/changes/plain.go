package changes

import "github.com/driftgate/driftgate/internal/object"

// plainlyLacks returns the commits whose change to this file ids alone show to be lacking.
//
// A copy that is byte for byte a version of upstream's lacks each change that builds on that version, unless upstream
// comes back to it. That holds whatever single lines suggest, so a count of states and a listing agree.
// It is not said where a transform may undo a change, a generator's outputs have a say, or a commit of ours names the commit.
func (c copyOf) plainlyLacks(namedBy map[string]string) map[object.ID]bool {
	if !c.file.Exists() || len(c.side.Scope.Generators) > 0 || len(c.side.Scope.RulesFor(c.path)) > 0 {
		return nil
	}
	buildsOnOurs := map[object.ID]bool{c.file.Blob: true}
	for _, change := range c.past {
		if change.After.Blob == c.file.Blob && change.Before.Blob != c.file.Blob {
			return nil
		}
		if buildsOnOurs[change.Before.Blob] && change.After.Exists() {
			buildsOnOurs[change.After.Blob] = true
		}
	}
	lacks := map[object.ID]bool{}
	for _, s := range c.steps {
		isEdit := s.Before.Blob != s.After.Blob && s.Before.Mode == c.file.Mode
		lacks[s.commit.ID] = isEdit && buildsOnOurs[s.Before.Blob] && !s.inPin && namedBy[s.commit.ID.String()] == ""
	}
	return lacks
}
