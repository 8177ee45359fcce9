package forge

// What the tests of the contract need. They stand outside the package, since forgetest imports it.

type Timing = timing

const MaxRetries = maxRetries

var (
	NewWithTiming, RealTiming   = newWithTiming, realTiming
	GiteaDialect, GitLabDialect = giteaDialect, gitlabDialect
	ErrNoTitle, ErrRedirect     = errNoTitle, errRedirect
)
