package visit

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Signer signs the service's commits with an SSH key, as git does under gpg.format=ssh.
type Signer struct{ key ssh.AlgorithmSigner }

// NewSigner reads a private key that has no passphrase.
func NewSigner(privateKey string) (*Signer, error) {
	key, _ := ssh.ParsePrivateKey([]byte(privateKey)) // The library's message could quote the key.
	if signer, isUsable := key.(ssh.AlgorithmSigner); isUsable {
		return &Signer{signer}, nil
	}
	return nil, errors.New("it is no SSH private key without a passphrase; make one with ssh-keygen -t ed25519, and give the whole file with its line breaks")
}

// fingerprint is "" for a nil Signer.
func (s *Signer) fingerprint() string {
	if s == nil {
		return ""
	}
	return ssh.FingerprintSHA256(s.key.PublicKey())
}

// sign returns an armoured signature, by OpenSSH's PROTOCOL.sshsig.
func (s *Signer) sign(text string) (string, error) {
	const magic, namespace, hash = "SSHSIG", "git", "sha512"
	sum := sha512.Sum512([]byte(text))
	signed := ssh.Marshal(struct{ Namespace, Reserved, Hash, Sum string }{namespace, "", hash, string(sum[:])})
	algorithm := s.key.PublicKey().Type()
	if algorithm == ssh.KeyAlgoRSA {
		algorithm = ssh.KeyAlgoRSASHA512 // The protocol forbids SHA-1.
	}
	signature, err := s.key.SignWithAlgorithm(rand.Reader, append([]byte(magic), signed...), algorithm)
	if err != nil {
		return "", fmt.Errorf("signing the commit: %w", err)
	}
	blob := ssh.Marshal(struct {
		Version                   uint32
		Key                       []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}{1, s.key.PublicKey().Marshal(), namespace, "", hash, ssh.Marshal(signature)})
	armoured := pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: append([]byte(magic), blob...)})
	return strings.TrimSpace(string(armoured)), nil
}
