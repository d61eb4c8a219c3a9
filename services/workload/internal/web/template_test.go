package web

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cimut/services/workload/internal/step"
)

func TestAValueStaysOneValue(t *testing.T) {
	odd := rapid.StringOf(rapid.RuneFrom([]rune("a1 \"\\/?#&=%+{}[],:.$\r\n\x00é")))
	rapid.Check(t, func(t *rapid.T) {
		value := odd.Draw(t, "value")
		values := step.Values{"base": "http://shop.test:80", "v": value}

		address, err := url.Parse(fill("{base}/a/{v}?q={v}", values, nil, inURL))
		if err != nil || address.Host != "shop.test:80" || address.Path != "/a/"+value ||
			strings.Count(address.EscapedPath(), "/") != 2 || address.Query().Get("q") != value {
			t.Fatalf("URL %v: %v", address, err)
		}
		var body map[string]any
		text := fill(`{"quoted": "\"{v}", "bare": {v}}`, values, nil, inJSON)
		if err := json.Unmarshal([]byte(text), &body); err != nil || len(body) != 2 || body["quoted"] != `"`+value {
			t.Fatalf("body %s: %v", text, err)
		}
		if header := fill("x {v}", values, nil, inHeader); strings.ContainsAny(header, "\r\n\x00") {
			t.Fatalf("header %q", header)
		}
	})
}

func TestAValueIsNotATemplate(t *testing.T) {
	got := fill("{v} ${KEY} ${OTHER} {{v}}", step.Values{"v": "${KEY}{v}"}, map[string]string{"${KEY}": "k"}, verbatim)
	if want := "${KEY}{v} k ${OTHER} {v}"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
