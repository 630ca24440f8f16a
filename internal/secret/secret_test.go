package secret

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNamed(t *testing.T) {
	for want, names := range map[bool]string{
		true: `DB_PASSWORD PGPASSWORD GITHUB_TOKEN api-key apiKey APIKEY SECRET_KEY_BASE _authToken _auth npmAuthIdent SENTRY_DSN DB_PASS MYSQL_PWD
			SLACK_WEBHOOK_URL AWS_ACCESS_KEY_ID OPENAI_KEY2 PUBLIC_API_SECRET ANTHROPIC_CUSTOM_HEADERS`,
		false: `PATH PWD GIT_AUTHOR_NAME KEYCLOAK_REALM TOKEN_URL AUTH_DOMAIN KEY_FILE STRIPE_PUBLISHABLE_KEY BYPASS_CACHE MONKEY SSH_AUTH_SOCK
			credential-provider TOKENIZER _ `,
	} {
		for name := range strings.FieldsSeq(names) {
			if Named(name) != want {
				t.Errorf("%s names a secret: %v", name, !want)
			}
		}
	}
}

func TestSecretsAreTakenOutOfOutput(t *testing.T) {
	set := NewSet(nil, InVariables([]string{
		"A_KEY=dummy-key", "B_TOKEN=dummy-key-longer", `C_SECRET=dummy"<quoted`, "D_KEY=/Dummy/base64+",
		"HTTPS_PROXY=http://me:dummy%40pass@localhost", "GOPROXY=direct,https://dummy-token-that-stands-alone@localhost", "REMOTE=https://some.body@localhost",
		"DB_DSN=postgres://localhost/dummy", "SSL_KEY=/home/me/key.pem", "USE_KEY=true", "SHORT_KEY=1234567", "RAILS_ENV=development",
	})...)
	const harmless = "/home/me/key.pem true 1234567 development some.body postgres..."
	for text, want := range map[string]string{
		"dummy-key dummy-key-longer /Dummy/base64+":                       "[A_KEY] [B_TOKEN] [D_KEY]",
		`dummy"<quoted "dummy\"<quoted" "dummy\"\u003cquoted"`:            `[C_SECRET] "[C_SECRET]" "[C_SECRET]"`,
		"me:dummy%40pass@ dummy@pass dummy-token-that-stands-alone":       "me:[HTTPS_PROXY]@ [HTTPS_PROXY] [GOPROXY]",
		"'dummy-token-t...at-stands-alone' != dummy-token-tha…, dummy...": "'[GOPROXY]...[GOPROXY]' != [GOPROXY]…, dummy...",
		harmless: harmless,
	} {
		if got := set.RedactString(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestAPublicValueIsAskedAboutOnceItIsSeen(t *testing.T) {
	var asked []string
	set := NewSet(func(value string) bool {
		asked = append(asked, value)
		return value == "changeme"
	}, Secret{"A", "changeme"}, Secret{"B", "dummy-secret"}, Secret{"C", "never-printed"})
	for range 2 {
		if got := set.RedactString("changeme dummy-secret"); got != "changeme [B]" || len(asked) != 2 {
			t.Errorf("got %q after asking about %q", got, asked)
		}
	}
}

func TestFindSeesASecretAcrossReads(t *testing.T) {
	set := NewSet(nil, Secret{"A", "dummy-secret"})
	for text, want := range map[string]string{strings.Repeat("x", 32<<10+5) + "dummy-secret": "A", "dummy-secret": "A", "dummy-secre t": "", "": ""} {
		if got, err := set.Find(iotest.HalfReader(strings.NewReader(text))); got != want || err != nil {
			t.Errorf("found %q in %d bytes: %v", got, len(text), err)
		}
	}
	if n := set.Unfinished("it is dummy-se"); n != len("dummy-se") {
		t.Errorf("%d bytes are unfinished", n)
	}
}

func values(secrets []Secret) (all []string) {
	for _, s := range secrets {
		all = append(all, s.Value)
	}
	return slices.Compact(all)
}

func TestEnvFiles(t *testing.T) {
	for text, want := range map[string][]string{
		"\uFEFFA_KEY=dummy-one\r\nPORT=12345678\r\n":                                  {"dummy-one"},
		"export A_KEY = 'dummy # one' # why":                                          {"dummy # one"},
		"A_KEY=dummy-one # why\nB_KEY=dummy-two#three":                                {"dummy-one", "dummy-two#three", "dummy-two"},
		"not an entry\nA_KEY: dummy-one\n# B_KEY=dummy-two":                           {"dummy-one"},
		"DATABASE_URL=postgres://me:dummy-one@localhost/db":                           {"dummy-one"},
		"DATABASE_URL=postgres://me:dummy/one@localhost/db":                           {"dummy/one"},
		"REGISTRY=http://localhost:4873/npm/@scope/a@1":                               nil,
		"DB=jdbc:mysql://localhost/db?user=somebody&password=dummy-one&ssl=1":         {"dummy-one"},
		`DB="Server=localhost;Password=dummy-one;Pooling=true"`:                       {"dummy-one"},
		`DB="host=localhost password=dummy-one"`:                                      {"dummy-one"},
		"DB=mongodb://localhost/a?authSource=development&auth_plugin=native_password": nil,
		"GOPROXY=https://localhost:3000,https://me:dummy-one@localhost":               {"dummy-one"},
		"A_KEY=${OTHER_KEY}\nB_KEY=$(cat file)\nC_KEY=\nD_KEY=x":                      nil,
		"A_KEY=\"-----BEGIN\ndummy-one\"":                                             {"-----BEGIN\ndummy-one", "dummy-one"},
		`A_KEY="dummy\"one"`:                                                          {`dummy\"one`, `dummy"one`},
	} {
		if got := values(InEnvFile(text)); !slices.Equal(got, want) {
			t.Errorf("%q has %q", text, got)
		}
	}
}

// scrubbed gives settings, with %s for a credential, and what is left of them.
var scrubbed = map[string]string{
	"//localhost/:_authToken=%s\nalways-auth=true\n":                    "//localhost/:_authToken=\"\"\nalways-auth=true\n",
	"\"//localhost/:_authToken\" \"%s\"\n":                              "\"//localhost/:_authToken\" \"\"\n",
	"npmScopes:\n  a:\n    npmAuthToken: %s\n    npmAlwaysAuth: true\n": "npmScopes:\n  a:\n    npmAuthToken: \"\"\n    npmAlwaysAuth: true\n",
	`registry = { url = "http://localhost", token = "%s" }`:             `registry = { url = "http://localhost", token = "" }`,
	`{"password": "%s", "user": "me"}`:                                  `{"password": "", "user": "me"}`,
	"index-url = https://me:%s@localhost/simple":                        "index-url = https://localhost/simple",
	"channels:\n  - https://localhost/t/%s/private":                     "channels:\n  - https://localhost/private",
	"<server><id>a</id><password>%s</password></server>":                "<server><id>a</id><password></password></server>",
	"signing.password=%s\r\norg.gradle.daemon=false":                    "signing.password=\"\"\r\norg.gradle.daemon=false",
	"a:\n  npmAuthToken: >-\n    %s\n  b: 1\n":                          "a:\n  npmAuthToken: \"\"\n  b: 1\n",
	"auth:\r\n  password:\r\n    %s\r\nb: 1":                            "auth:\r\n  password: \"\"\r\nb: 1",
	"password=\\\n  %s\nb=1":                                            "password=\"\"\nb=1",
	"token = \"\"\"\n%s\"\"\"\nb = 1":                                   "token = \"\"\nb = 1",
	"# _authToken=%s\ncredential-provider = \"cargo:token\"":            "# _authToken=\"\"\ncredential-provider = \"cargo:token\"",
}

func TestScrubLeavesSettingsWithoutCredentials(t *testing.T) {
	for format, want := range scrubbed {
		clean, found := Scrub(fmt.Sprintf(format, "dummy-credential"))
		if clean != want || !slices.Equal(values(found), []string{"dummy-credential"}) {
			t.Errorf("%q became %q, less %q", format, clean, found)
		}
	}
}

func TestScrubLeavesWhatOnlySpeaksOfCredentials(t *testing.T) {
	for _, text := range []string{"<!-- Set your credentials:\n    -->", "urls =\n  # needs a token:\n    localhost", "\"tokens\":\n  [],\n\"b\": 1", "auth:\n  user: me"} {
		if clean, found := Scrub(text); clean != text || found != nil {
			t.Errorf("%q became %q", text, clean)
		}
	}
	_, found := Scrub("private_key: |\n  -----BEGIN KEY-----\n  dummy0line0of0a0key\n")
	if got := NewSet(nil, found...).RedactString("-----BEGIN KEY----- dummy0line0of0a0key"); got != "-----BEGIN KEY----- [private_key]" {
		t.Errorf("a key's lines became %s", got)
	}
}

func FuzzScrubChangesOnlyWhatItReports(f *testing.F) {
	for format := range scrubbed {
		f.Add(format)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if clean, found := Scrub(text); len(found) == 0 && clean != text {
			t.Errorf("%q became %q", text, clean)
		}
		for _, s := range InEnvFile(text) {
			if len(s.Value) >= shortest && NewSet(nil, s).RedactString(s.Value) != "["+s.Name+"]" && !strings.Contains("["+s.Name+"]", s.Value) {
				t.Errorf("%q is not redacted", s.Value)
			}
		}
	})
}
