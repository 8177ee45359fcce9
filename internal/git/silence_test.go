package git

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftgate/driftgate/internal/object"
	"github.com/driftgate/driftgate/internal/testing/gittest"
)

func shortenPatience(t *testing.T) {
	t.Helper()
	usual := patience
	patience = time.Second
	t.Cleanup(func() { patience = usual })
}

func TestASilentServerIsGivenUpAndNotAskedAgain(t *testing.T) {
	shortenPatience(t)
	for _, scheme := range []string{"http", "https", "git"} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		var calls atomic.Int32
		go func() {
			for {
				connection, err := listener.Accept()
				if err != nil {
					return
				}
				calls.Add(1)
				defer connection.Close()
				go io.Copy(io.Discard, connection) //nolint:errcheck // It ends with the connection.
			}
		}()
		t.Setenv("GIT_ALLOW_PROTOCOL", scheme)
		remote, err := OpenRemote(t.Context(), scheme+"://"+listener.Addr().String()+"/x.git", Access{CacheDir: t.TempDir()}, false, nil)
		if err != nil {
			t.Fatal(err)
		}
		id, _ := object.ParseID(strings.Repeat("a", 40))
		if _, err := remote.Commit(id); err == nil || !strings.Contains(err.Error(), "silent") || calls.Load() != 1 {
			t.Errorf("%s: got %v after %d calls", scheme, err, calls.Load())
		}
		remote.Close()
	}
}

// Git takes a file URL through the same packets as ssh. The hook makes the server slow.
func TestAServerThatKeepsTalkingIsNotGivenUp(t *testing.T) {
	shortenPatience(t)
	patience = 3 * time.Second
	up := gittest.New(t)
	up.Commit(gittest.Files{"a": "a"})
	config := filepath.Join(t.TempDir(), "config")
	slowly := "[uploadpack]\n\tpackObjectsHook = \"f() { for i in 1 2 3 4 5 6 7 8; do echo working >&2; sleep 0.5; done; \\\"$@\\\"; }; f\"\n"
	if err := os.WriteFile(config, []byte(slowly), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	remote, err := OpenRemote(t.Context(), "file://"+up.Dir, Access{CacheDir: t.TempDir()}, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	if _, err := remote.Resolve("main"); err != nil {
		t.Error(err)
	}
}
