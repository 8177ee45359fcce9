package forge

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
)

func (c *client) Webhook(header http.Header, body []byte) (string, error) {
	if c.webhookSecret == "" || !c.driver.Verified(header, body, c.webhookSecret) {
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
	if json.Unmarshal(webhookPayload(header, body), &event) != nil {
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

// webhookPayload returns the JSON, which a hook may be set up to send as a form's field.
func webhookPayload(header http.Header, body []byte) []byte {
	if !strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return body
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("payload") {
		return body
	}
	return []byte(form.Get("payload"))
}

func hmacSHA256(key, message []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(message)
	return mac.Sum(nil)
}

// EqualSecrets compares digests, so that its time does not tell the length either.
func EqualSecrets(given, expected string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(expected))
	return hmac.Equal(a[:], b[:])
}
