package forge_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"testing"

	"github.com/driftgate/driftgate/internal/forge"
)

const (
	pushEvent   = `{"repository": {"full_name": "acme/app"}}`
	gitlabEvent = `{"project": {"path_with_namespace": "acme/team/app"}, "repository": {"name": "app"}}`
)

func digest(key, message string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

func hexDigest(key, message string) string { return hex.EncodeToString(digest(key, message)) }

func deliver(t *testing.T, kind forge.Kind, secret string, header http.Header, body string) (string, error) {
	t.Helper()
	f, err := forge.New(forge.Config{Kind: kind, URL: "https://git.example", Token: testToken, WebhookSecret: secret})
	ok(t, err)
	return f.Webhook(header, []byte(body))
}

func TestWebhooksVerifyOnlyWithTheSecret(t *testing.T) {
	for _, c := range []struct {
		kind               forge.Kind
		header, body, repo string
		value              func(secret, body string) string
	}{
		{forge.Gitea, "X-Gitea-Signature", pushEvent, "acme/app", hexDigest},
		{forge.Gitea, "X-Forgejo-Signature", pushEvent, "acme/app", hexDigest},
		{forge.GitHub, "X-Hub-Signature-256", pushEvent, "acme/app", func(secret, body string) string { return "sha256=" + hexDigest(secret, body) }},
		{forge.GitLab, "X-Gitlab-Token", gitlabEvent, "acme/team/app", func(secret, _ string) string { return secret }},
	} {
		t.Run(c.header, func(t *testing.T) {
			signed := func(secret, body string) http.Header { return http.Header{c.header: {c.value(secret, body)}} }
			repo, err := deliver(t, c.kind, testSecret, signed(testSecret, c.body), c.body)
			ok(t, err)
			equal(t, repo, c.repo)

			is(t, second(deliver(t, c.kind, testSecret, http.Header{}, c.body)), forge.ErrUnsigned)
			is(t, second(deliver(t, c.kind, testSecret, signed("another", c.body), c.body)), forge.ErrUnsigned)
			is(t, second(deliver(t, c.kind, "", signed("", c.body), c.body)), forge.ErrUnsigned)
			if c.kind != forge.GitLab {
				is(t, second(deliver(t, c.kind, testSecret, signed(testSecret, c.body), c.body+" ")), forge.ErrUnsigned)
			}

			const ping = `{"zen": "Hello"}`
			repo, err = deliver(t, c.kind, testSecret, signed(testSecret, ping), ping)
			ok(t, err)
			equal(t, repo, "")
			says(t, second(deliver(t, c.kind, testSecret, signed(testSecret, "["), "[")), "not a JSON event")
		})
	}
}

func TestGitHubSignsTheWholeForm(t *testing.T) {
	body := "payload=" + url.QueryEscape(pushEvent)
	repo, err := deliver(t, forge.GitHub, testSecret, http.Header{
		"Content-Type": {"application/x-www-form-urlencoded"}, "X-Hub-Signature-256": {"sha256=" + hexDigest(testSecret, body)},
	}, body)
	ok(t, err)
	equal(t, repo, "acme/app")
}

func TestGitLabSigningToken(t *testing.T) {
	encode := base64.StdEncoding.EncodeToString
	signed := func(key string) http.Header {
		return http.Header{
			"Webhook-Id": {"id"}, "Webhook-Timestamp": {"17"},
			"Webhook-Signature": {"v1,older v1," + encode(digest(key, "id.17."+gitlabEvent))},
		}
	}
	secret := "whsec_" + encode([]byte("key"))
	repo, err := deliver(t, forge.GitLab, secret, signed("key"), gitlabEvent)
	ok(t, err)
	equal(t, repo, "acme/team/app")
	is(t, second(deliver(t, forge.GitLab, secret, signed("key"), gitlabEvent+" ")), forge.ErrUnsigned)
	is(t, second(deliver(t, forge.GitLab, "whsec_", signed(""), gitlabEvent)), forge.ErrUnsigned)
}
