package secret

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const logLine = `2027-01-05 17:30:43.120 INFO nova.api [None req-6f1c2a9e-0b7d-4c55-9a53-0e4f2d7c1b88 demo admin] "GET http://10.0.0.5:8774/v2.1/servers?limit=1" status: 200 len: 15`

func TestMaskHidesSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"mysql+pymysql://root:p@ss@db/nova?x=1":           "mysql+pymysql://root:***@db/nova?x=1",
		"rabbit://a:one@h1:5672,b:two@h2:5672/cell":       "rabbit://a:***@h1:5672,b:***@h2:5672/cell",
		"next=http%3A%2F%2Fu%3Ahunter2%40h%2Fx":           "next=http%3A%2F%2Fu%3A***%40h%2Fx",
		"got gAAAAAB" + strings.Repeat("x_9", 30) + " ok": "got *** ok",
		"Authorization: Bearer abc.def\nHost: h":          "Authorization: ***\nHost: h",
		`curl -H "X-Auth-Token: abcdef" -H "Accept: a"`:   `curl -H "X-Auth-Token: ***" -H "Accept: a"`,
		"map[X-Auth-Token:[abcdef]]":                      "map[X-Auth-Token:[***]]",
		`{"password": "a \"b\" c", "name": "n"}`:          `{"password": "***", "name": "n"}`,
		`{\"adminPass\": \"abc\"}`:                        `{\"adminPass\": \"***\"}`,
		"{'auth_token': u'abc'}":                          "{'auth_token': u'***'}",
		`secret=b"it's" token=r'a\d'`:                     `secret=b"***" token=r'***'`,
		`SECRET_KEY = """a"b"""`:                          `SECRET_KEY = """***"""`,
		"password\t=\thunter2\n":                          "password\t=\t***\n",
		"/login?user=u&api_key=k123&page=2":               "/login?user=u&api_key=***&page=2",
		"OS_PASSWORD=hunter2 run":                         "OS_PASSWORD=*** run",
		"  password: hunter\n":                            "  password: ***\n",
		"-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END":  "-----BEGIN RSA PRIVATE KEY-----***-----END",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskLeavesOrdinaryText(t *testing.T) {
	Register("c0de")
	for _, text := range []string{
		logLine, "sha256=9f86d081c0de7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
		"cannot read the password: no such file", "SyntaxError: invalid token: line 3", "auth_token=None",
		"ssh://stack@host:22/a:b@c", "password_file=/etc/pw", "if token == other:", "X-Auth-Token: ${TOKEN}", "tokens: 5",
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestRegisteredValuesNeverShow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		registered.Store(nil)
		value := rapid.StringMatching(`Z[a-z /@&"é]{7,12}Q`).Draw(t, "value")
		Register(value)
		form := rapid.SampledFrom([]string{value, url.QueryEscape(value), url.PathEscape(value)}).Draw(t, "form")
		around := rapid.StringMatching(`(token=|://u:|@|"|\\|: | |a){0,5}`)
		masked := Mask(around.Draw(t, "before") + form + around.Draw(t, "after"))
		if strings.ContainsAny(masked, "ZQ") {
			t.Fatalf("part of %q shows in %q", value, masked)
		}
	})
}

func TestCampaignPatterns(t *testing.T) {
	masker, err := Compile([]string{`card-\d+`})
	if err != nil {
		t.Fatal(err)
	}
	if got := masker.Mask("card-123 token=abc"); got != "*** token=***" {
		t.Errorf("got %q", got)
	}
	for _, bad := range []string{"(", "a*"} {
		if _, err := Compile([]string{bad}); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	Register("a registered password")
	b.SetBytes(int64(len(logLine)))
	for b.Loop() {
		Mask(logLine)
	}
}
