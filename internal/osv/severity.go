package osv

import (
	"cmp"
	"strings"

	"github.com/ossf/osv-schema/bindings/go/osvschema"
	cvss20 "github.com/pandatix/go-cvss/20"
	cvss30 "github.com/pandatix/go-cvss/30"
	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"
	"google.golang.org/protobuf/types/known/structpb"
)

// Severity is how bad a flaw is, on the CVSS scale from 0.1 to 10. It is 0 if the record does not say.
type Severity float64

// String returns critical, high, medium, low or "".
func (s Severity) String() string {
	switch {
	case s >= 9:
		return "critical"
	case s >= 7:
		return "high"
	case s >= 4:
		return "medium"
	case s > 0:
		return "low"
	}
	return ""
}

// ratings puts each word that databases use in the middle of its band.
var ratings = map[string]Severity{"critical": 9.5, "high": 8, "important": 8, "medium": 5.5, "moderate": 5.5, "low": 2}

// severity returns the highest score of a record's CVSS vectors, or else the highest of its ratings in words.
func severity(v *osvschema.Vulnerability) Severity {
	rating := func(notes *structpb.Struct) Severity {
		return ratings[strings.ToLower(notes.GetFields()["severity"].GetStringValue())]
	}
	scored, rated := highestScore(v.GetSeverity()), rating(v.GetDatabaseSpecific())
	for _, affected := range v.GetAffected() {
		scored = max(scored, highestScore(affected.GetSeverity()))
		rated = max(rated, rating(affected.GetDatabaseSpecific()), rating(affected.GetEcosystemSpecific()))
	}
	return cmp.Or(scored, rated)
}

func highestScore(all []*osvschema.Severity) (highest Severity) {
	for _, s := range all {
		highest = max(highest, Severity(baseScore(s.GetScore())))
	}
	return highest
}

func baseScore(vector string) float64 {
	if parsed, err := cvss40.ParseVector(vector); err == nil {
		return parsed.Score()
	}
	if parsed, err := cvss31.ParseVector(vector); err == nil {
		return parsed.BaseScore()
	}
	if parsed, err := cvss30.ParseVector(vector); err == nil {
		return parsed.BaseScore()
	}
	if parsed, err := cvss20.ParseVector(vector); err == nil {
		return parsed.BaseScore()
	}
	return 0
}
