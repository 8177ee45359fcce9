package forgetest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/driftgate/driftgate/internal/forge"
)

// AppLogin is the account of the App that [Mock.InstallApp] installs.
const AppLogin = "gate[bot]"

const appID, installationID = 12, 345

type mockApp struct {
	key    *rsa.PublicKey
	life   time.Duration
	tokens map[string]bool // Whether each is still valid.
}

// InstallApp adds a GitHub App, whose tokens say that they last for a time.
func (m *Mock) InstallApp(t testing.TB, life time.Duration) *forge.App {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	defer m.lock()()
	m.app = &mockApp{&key.PublicKey, life, map[string]bool{}}
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	return &forge.App{ID: appID, Installation: installationID, Key: string(pem.EncodeToMemory(block))}
}

// ExpireTokens ends every token that the App has had, and returns them.
func (m *Mock) ExpireTokens() (tokens []string) {
	defer m.lock()()
	for token := range m.app.tokens {
		m.app.tokens[token] = false
		tokens = append(tokens, token)
	}
	return tokens
}

func (m *githubMock) issueToken(_ http.ResponseWriter, r *http.Request) (int, any) {
	if m.app == nil || r.PathValue("installation") != strconv.Itoa(installationID) {
		return http.StatusNotFound, object{"message": "Not Found"}
	}
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), &claims,
		func(*jwt.Token) (any, error) { return m.app.key, nil }, jwt.WithValidMethods([]string{"RS256"}))
	if err != nil || claims.Issuer != strconv.Itoa(appID) || claims.ExpiresAt == nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
		return http.StatusUnauthorized, object{"message": "A JSON web token could not be decoded"}
	}
	token := "ghs_" + unique()
	m.app.tokens[token] = true
	return http.StatusCreated, object{"token": token, "expires_at": time.Now().Add(m.app.life).UTC().Format(time.RFC3339)}
}
