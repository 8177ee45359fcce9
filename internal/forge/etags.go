package forge

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// AnswerSuffix ends the name of each file that holds an answer.
const AnswerSuffix = ".answer"

// etagCache is a directory of the forge's earlier answers, if it has one. An answer is used only
// when the forge has confirmed it, so a lost or damaged file costs a request and no more.
type etagCache struct {
	dir    string
	sealer cipher.AEAD // Its key comes from the account's lasting secret.
}

func newETagCache(config Config) etagCache {
	secret := config.Token
	if config.App != nil {
		secret = config.App.Key
	}
	key := sha256.Sum256([]byte("driftgate answers:" + secret))
	block, _ := aes.NewCipher(key[:]) // Neither fails for a key of this size.
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return etagCache{config.Answers, sealer}
}

// cloneToken finds the credential that GitHub sends with a private repository, and that no file may show.
var cloneToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"temp_clone_token":\s*"[^"]+"`) })

type cachedResponse struct {
	ETag string `json:"etag"`
	Link string `json:"link"`
	Body []byte `json:"body"`
	// Sealed says that the body is encrypted. It has a clone token, which cannot be left out since the tag covers it.
	Sealed bool `json:"sealed"`
	// Derived says that the tag was what derivedTag gives, and so can be worked out for another token.
	Derived bool `json:"derived"`
}

// derivedTag computes an ETag as GitHub has been seen to. The token is part of it, so
// without this an App would lose all its cached answers with each hourly token.
func derivedTag(signed *http.Request, body []byte) string {
	return fmt.Sprintf(`"%x"`, sha256.Sum256(fmt.Appendf(nil, "%s:%s:%s", signed.Header.Get("Accept"), signed.Header.Get("Authorization"), body)))
}

func (a etagCache) path(request *http.Request) string {
	sum := sha256.Sum256([]byte(request.URL.String() + "\n" + request.Header.Get("Accept")))
	return filepath.Join(a.dir, fmt.Sprintf("%x%s", sum[:16], AnswerSuffix))
}

// load returns the last answer to a request, or the zero value.
func (a etagCache) load(request *http.Request) (kept cachedResponse) {
	if a.dir == "" || request.Method != http.MethodGet {
		return kept
	}
	content, err := os.ReadFile(a.path(request))
	if err != nil || json.Unmarshal(content, &kept) != nil {
		return cachedResponse{}
	}
	if kept.Sealed {
		if kept.Body, err = a.sealer.Open(nil, nil, kept.Body, nil); err != nil {
			return cachedResponse{}
		}
	}
	if kept.Derived {
		kept.ETag = derivedTag(request, kept.Body)
	}
	now := time.Now()
	_ = os.Chtimes(a.path(request), now, now) // The cache sheds what was used longest ago.
	return kept
}

// confirm turns "not modified" into the answer that it stands for.
func (kept cachedResponse) confirm(response *http.Response) []byte {
	response.StatusCode, response.Status = http.StatusOK, "200 OK"
	response.Header.Set("Content-Type", "application/json")
	if response.Header.Get("Link") == "" {
		response.Header.Set("Link", kept.Link)
	}
	return kept.Body
}

// store ignores every error, since a full disk must not fail a request.
func (a etagCache) store(request *http.Request, response *http.Response, body []byte) {
	kept := cachedResponse{ETag: response.Header.Get("ETag"), Link: response.Header.Get("Link"), Body: body}
	isRead := request.Method == http.MethodGet && response.StatusCode == http.StatusOK
	if a.dir == "" || !isRead || kept.ETag == "" || kept.isFullLastPage(request) {
		return
	}
	kept.Derived = strings.TrimPrefix(kept.ETag, "W/") == derivedTag(request, body)
	kept.Sealed = cloneToken().Match(body)
	if kept.Sealed {
		kept.Body = a.sealer.Seal(nil, nil, body, nil)
	}
	if os.MkdirAll(a.dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(a.dir, "*"+AnswerSuffix)
	if err != nil {
		return
	}
	if errors.Join(json.NewEncoder(file).Encode(kept), file.Close()) != nil || os.Rename(file.Name(), a.path(request)) != nil {
		_ = os.Remove(file.Name())
	}
}

// isFullLastPage reports a page that can gain a next one while its own content, and so its tag, stays the same.
func (kept cachedResponse) isFullLastPage(request *http.Request) bool {
	size, err := strconv.Atoi(request.URL.Query().Get("per_page"))
	if err != nil || strings.Contains(kept.Link, `rel="next"`) {
		return false
	}
	var items []struct{}
	return json.Unmarshal(kept.Body, &items) == nil && len(items) >= size
}
