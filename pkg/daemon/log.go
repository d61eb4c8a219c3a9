package daemon

import (
	"log/slog"

	"cimut/pkg/secret"
)

// LogOptions makes a log handler hide secrets in everything it writes.
func LogOptions(level slog.Level) *slog.HandlerOptions {
	return &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if _, isError := attr.Value.Any().(error); isError || attr.Value.Kind() == slog.KindString {
			return slog.String(attr.Key, secret.Mask(attr.Value.String()))
		}
		return attr
	}}
}
