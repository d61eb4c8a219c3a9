package cloud

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"
)

// These errors say nothing about the health of the cloud.
var (
	// ErrSettings: credentials that cannot be read, a certificate that is not trusted, a name that is not found.
	ErrSettings = errors.New("wrong cloud settings")
	// ErrRefused: Keystone turned the credentials down.
	ErrRefused = errors.New("the login was refused")
	// ErrQuota: the project's quota is used up.
	ErrQuota = errors.New("quota exceeded")
)

type settingsError struct{ error }

func (e settingsError) Unwrap() []error { return []error{e.error, ErrSettings} }

// APIError is an answer with an error status.
type APIError struct {
	Method, URL string
	Status      int
	// Message is the service's own.
	Message   string
	RequestID string
}

func (e *APIError) Error() string {
	return fmt.Sprintf("%s %s: %d %s", e.Method, e.URL, e.Status, e.Message)
}

var quotaMessage = regexp.MustCompile(`(?i)quota exceeded|exceeds? .*quota|LimitExceeded|maximum number of .* exceeded`)

// Is makes a refusal over quota match ErrQuota. Services differ in its status, so the message decides.
func (e *APIError) Is(target error) bool {
	return target == ErrQuota && e.Status < http.StatusInternalServerError && quotaMessage.MatchString(e.Message)
}

// HasStatus reports whether err is an answer with this status.
func HasStatus(err error, status int) bool {
	answer, ok := errors.AsType[*APIError](err)
	return ok && answer.Status == status
}

// explain turns gophercloud's errors into ones that unwrap and carry the service's message.
func explain(err error) error {
	if failed, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return failed.ErrReauth
	}
	if failed, ok := errors.AsType[*gophercloud.ErrErrorAfterReauthentication](err); ok {
		err = failed.ErrOriginal
	}
	answer, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !ok {
		return err
	}
	return &APIError{
		Method: answer.Method, URL: answer.URL, Status: answer.Actual,
		Message: messageIn(answer.Body), RequestID: RequestID(answer.ResponseHeader),
	}
}

func messageIn(body []byte) string {
	for _, message := range gjson.GetManyBytes(body, "*.message", "message", "errors.0.detail") {
		if message.Type == gjson.String {
			body = []byte(message.Str)
			break
		}
	}
	return strings.Join(strings.Fields(string(body)), " ")
}

func loginError(address string, err error) error {
	err = explain(err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, incomplete := errors.AsType[gophercloud.ErrMissingPassword](err)
	_, nameless := errors.AsType[gophercloud.ErrUsernameOrUserID](err)
	switch {
	case HasStatus(err, http.StatusUnauthorized), HasStatus(err, http.StatusForbidden):
		return fmt.Errorf("%w: %w", ErrRefused, err)
	case untrusted:
		return settingsError{fmt.Errorf("log in: %w; name the cloud's CA with cacert in clouds.yaml or OS_CACERT", err)}
	case incomplete, nameless:
		return settingsError{fmt.Errorf("log in to %s: %w", address, err)}
	}
	return fmt.Errorf("log in to %s: %w", address, err)
}

// RequestID returns the id that a service gave to a request, by which its logs can be searched.
func RequestID(header http.Header) string {
	for _, name := range []string{"X-Openstack-Request-Id", "X-Compute-Request-Id", "X-Request-Id"} {
		if id := header.Get(name); id != "" {
			return id
		}
	}
	return ""
}
