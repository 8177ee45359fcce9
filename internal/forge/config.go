package forge

// Kind names a forge's API.
type Kind string

// The kinds of forge. Forgejo is a Gitea.
const (
	Gitea  Kind = "gitea"
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// Config says where a forge is and how to sign in.
type Config struct {
	Kind          Kind
	URL           string // of the web pages, such as https://github.com or https://example.com/git
	Token         string
	WebhookSecret string // if empty, no delivery verifies
}
