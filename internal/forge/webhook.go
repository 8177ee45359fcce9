package forge

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

func (c *client) Webhook(header http.Header, body []byte) (string, error) {
	if !c.verified(header, body) {
		return "", ErrUnsigned
	}
	var event struct {
		Repository struct {
			FullName string `json:"full_name"`
		} `json:"repository"`
		Project struct {
			Path string `json:"path_with_namespace"`
		} `json:"project"`
	}
	if json.Unmarshal(payload(header, body), &event) != nil {
		return "", errors.New("the webhook's payload is not a JSON event")
	}
	repo := cmp.Or(event.Project.Path, event.Repository.FullName)
	if repo == "" {
		return "", nil
	}
	if err := c.checkName(repo); err != nil {
		return "", c.failed("read a webhook", err)
	}
	return repo, nil
}

func (c *client) verified(header http.Header, body []byte) bool {
	secret := c.config.WebhookSecret
	if secret == "" {
		return false
	}
	switch c.config.Kind {
	case Gitea:
		// Unlike GitHub, Gitea signs the payload before it goes into a form.
		signature := cmp.Or(header.Get("X-Forgejo-Signature"), header.Get("X-Gitea-Signature"))
		return equalSecrets(signature, hex.EncodeToString(sign([]byte(secret), payload(header, body))))
	case GitHub:
		return equalSecrets(header.Get("X-Hub-Signature-256"), "sha256="+hex.EncodeToString(sign([]byte(secret), body)))
	case GitLab:
		return equalSecrets(header.Get("X-Gitlab-Token"), secret) || signedByGitLab(header, body, secret)
	default:
		return false
	}
}

// signedByGitLab checks a signing token's signature, in the Standard Webhooks
// form. Its age is not checked: a replay can only ask for one more look.
func signedByGitLab(header http.Header, body []byte, secret string) bool {
	encoded, signing := strings.CutPrefix(secret, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !signing || err != nil || len(key) == 0 {
		return false
	}
	message := append([]byte(header.Get("Webhook-Id")+"."+header.Get("Webhook-Timestamp")+"."), body...)
	expected := "v1," + base64.StdEncoding.EncodeToString(sign(key, message))
	for signature := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
		if equalSecrets(signature, expected) {
			return true
		}
	}
	return false
}

// payload returns the JSON, which a hook may be set up to send as a form's field.
func payload(header http.Header, body []byte) []byte {
	if !strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return body
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("payload") {
		return body
	}
	return []byte(form.Get("payload"))
}

func sign(key, message []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(message)
	return mac.Sum(nil)
}

// equalSecrets compares digests, so that its time does not tell the length either.
func equalSecrets(given, expected string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(expected))
	return hmac.Equal(a[:], b[:])
}
