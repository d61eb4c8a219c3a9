package dashboard

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"cimut/services/dashboard/internal/web"
)

// guard answers only to addresses, localhost and the allowed names. A web page that points a name of its own
// at this machine (DNS rebinding) would otherwise read the results through the user's browser.
func guard(allowed []string, next http.Handler) http.Handler {
	allowed = append(slices.Clone(allowed), "localhost")
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy":      web.Policy() + "; connect-src 'self'; frame-ancestors 'none'",
			"Cross-Origin-Resource-Policy": "same-origin",
			"X-Content-Type-Options":       "nosniff",
			"Referrer-Policy":              "no-referrer",
			"Cache-Control":                "no-store",
		} {
			w.Header().Set(name, value)
		}
		host := hostOf(request.Host)
		_, err := netip.ParseAddr(host)
		if err != nil && !slices.ContainsFunc(allowed, func(name string) bool { return strings.EqualFold(hostOf(name), host) }) {
			http.Error(w, "the dashboard does not answer to this name; if it is yours, give it with --allow-host", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, request)
	})
}

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return strings.Trim(address, "[]")
}
