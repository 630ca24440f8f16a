//go:build hosts

package hosts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

const renewed = "dummy-renewed"

// unsigned is a token that expires at the given time.
func unsigned(expires time.Time) string {
	claims := fmt.Sprintf(`{"exp": %d, "email": "dev@example.com", "https://api.openai.com/auth": {"chatgpt_plan_type": "plus", "chatgpt_account_id": "dummy"}}`, expires.Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".e30"
}

// mockSignIn gives the box a proxy that plays every maker's servers itself. It
// renews any login, and refuses all else. Nothing is passed on.
func (b *box) mockSignIn() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(b.t, err)
	authority := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "mock"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, authority, authority, &key.PublicKey, key)
	must(b.t, err)
	b.write("authority.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))

	makers := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/token") {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error": {"message": "only logins are served"}}`)
			return
		}
		fmt.Fprint(w, encode(object{
			"access_token": unsigned(time.Now().Add(time.Hour)) + renewed, "refresh_token": renewed, "id_token": unsigned(time.Now().Add(time.Hour)),
			"expires_in": 3600, "token_type": "Bearer", "scope": "user:inference user:profile",
		}))
	}))
	makers.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := &x509.Certificate{SerialNumber: big.NewInt(2), DNSNames: []string{hello.ServerName}, NotBefore: authority.NotBefore, NotAfter: authority.NotAfter}
		der, err := x509.CreateCertificate(rand.Reader, leaf, authority, &key.PublicKey, key)
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
	}}
	makers.StartTLS()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", makers.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		if client, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer client.Close()
			fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			go io.Copy(server, client) //nolint:errcheck // either side may hang up
			_, _ = io.Copy(client, server)
		}
	}))
	b.t.Cleanup(func() {
		makers.CloseClientConnections()
		makers.Close()
		proxy.Close()
	})
	b.env = slices.DeleteFunc(b.env, func(entry string) bool {
		return strings.Contains(entry, "_API_KEY=") || strings.Contains(entry, "_BASE_URL=")
	})
	b.env = append(b.env, "HTTPS_PROXY="+proxy.URL, "NODE_EXTRA_CA_CERTS="+b.dir+"/authority.pem", "CODEX_CA_CERTIFICATE="+b.dir+"/authority.pem")
}

// A refresh token may work only once, so one that a job renews and cannot save signs the user out.
func TestWorkerKeepsALoginThatItRenews(t *testing.T) {
	t.Parallel()
	old := unsigned(time.Now().Add(-time.Hour))
	for name, c := range map[string]struct{ file, login, settingsFile, settings string }{
		"claude": {
			".claude/.credentials.json",
			`{"claudeAiOauth": {"accessToken": "dummy-old", "refreshToken": "dummy-old", "expiresAt": 1000, "scopes": ["user:inference", "user:profile"], "subscriptionType": "pro"}}`,
			".claude.json", `{"hasCompletedOnboarding": true}`,
		},
		"codex": {
			".codex/auth.json",
			`{"tokens": {"id_token": "` + old + `", "access_token": "` + old + `", "refresh_token": "dummy-old", "account_id": "dummy"}, "last_refresh": "2020-01-01T00:00:00Z"}`,
			".codex/config.toml", "check_for_update_on_startup = false\nanalytics.enabled = false\n",
		},
		"gemini": {
			".gemini/oauth_creds.json", `{"access_token": "dummy-old", "refresh_token": "dummy-old", "expiry_date": 1000, "token_type": "Bearer"}`,
			".gemini/settings.json", `{"security": {"auth": {"selectedType": "oauth-personal"}}, "privacy": {"usageStatisticsEnabled": false}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.mockSignIn()
			b.write("home/"+c.file, c.login)
			b.write("home/"+c.settingsFile, c.settings)
			b.write("plan.md", planFor("hello"))
			id := find(t, b.run("sub-agy", "run", "--agent", name, "--model", workerModels[name], "--plan", b.dir+"/plan.md"), jobID)[0]
			for deadline := time.Now().Add(patience); b.jobs()[0].State.Active() && !strings.Contains(b.read("home/"+c.file), renewed) && time.Now().Before(deadline); {
				time.Sleep(200 * time.Millisecond)
			}
			if login := b.read("home/" + c.file); !strings.Contains(login, renewed) {
				t.Errorf("the login is %s\n%s", login, b.run("sub-agy", "tail", id)+b.read("home/.local/state/sub-agy/jobs/"+id+"/stderr.log"))
			}
		})
	}
}

// The user's own Claude Code replaces ~/.claude.json all the time, and on Linux a job cannot read the new file.
func TestClaudeWorksOnWhenItsSettingsFileIsReplaced(t *testing.T) {
	b := newBox(t)
	const settings = `{"hasCompletedOnboarding": true}`
	b.write("home/.claude.json", settings)
	b.write("plan.md", planFor("hello"))
	run := b.start("sub-agy", "run", "--agent", "claude", "--model", "sonnet", "--plan", b.dir+"/plan.md", "--wait")
	b.hear()
	b.run("sh", "-c", "cp ~/.claude.json ~/next && mv ~/next ~/.claude.json")
	b.shell("sleep 2") // it looks for changes each second
	lacks(t, b.shell("echo made > hello.txt"), "denied")
	b.deliver(madeTheFile)
	contains(t, run.wait(), `"verdict":"pass"`)
	contains(t, b.read("home/.claude.json"), settings)
}

// A job cannot read the shell's profile, so a login shell would complain and start from a bare PATH.
func TestWorkersShellHasTheUsersPath(t *testing.T) {
	eachWorker(t, func(t *testing.T, b *box, agent []string) {
		b.write("home/.bashrc", "export OWN_TOKEN=dummy-token\n")
		b.write("plan.md", planFor("hello"))
		run := b.start(subAgy("run", agent, "--plan", b.dir+"/plan.md", "--wait")...)
		b.hear()
		seen := b.shell("command -v worker; env | grep OWN; echo made > hello.txt")
		contains(t, seen, b.dir+"/bin/worker")
		lacks(t, seen, "denied", "dummy-token")
		b.deliver(madeTheFile)
		run.wait()
	})
}
