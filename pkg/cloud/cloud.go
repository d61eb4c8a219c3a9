// Package cloud logs in to a target's OpenStack and calls its APIs.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
	"cimut/pkg/secret"
)

// The types of service, as the catalog names them.
const (
	Compute   = "compute"
	Network   = "network"
	Image     = "image"
	Volume    = "block-storage"
	Placement = "placement"
	Identity  = "identity"
)

const (
	// loginTimeout bounds a login whose context has no deadline.
	loginTimeout = 30 * time.Second
	// renewalMargin renews a token early, since services pass it on and use it after the request has ended.
	renewalMargin   = 5 * time.Minute
	idleConnections = 64
)

// Client is a login to one cloud. It logs in again when its token expires, and is safe for concurrent use.
// Requests have no timeout but their context's.
type Client struct {
	Provider *gophercloud.ProviderClient
	// ProjectID is the project of the login, and Admin says that the user has the role admin there.
	ProjectID string
	Admin     bool

	endpoints []Endpoint
}

// Endpoint is where the catalog puts a service, for the region and interface in use.
type Endpoint struct{ Type, Name, URL string }

// Transport returns an HTTP transport that reaches a target: through via if the target says via_ssh, else directly.
func Transport(t campaign.Target, via *remote.Client) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = idleConnections
	if t.ViaSSH && via != nil {
		transport.Proxy, transport.DialContext = nil, via.DialContext
		// A new tunnel for each request reports a lost SSH connection as such, where a kept one would look like a dead service.
		transport.DisableKeepAlives = true
	}
	return transport
}

// Connect logs in. Via is the target's first host, which carries the requests if the target says via_ssh; it may be nil.
// The error wraps ErrSettings or ErrRefused where the cloud itself is not at fault.
func Connect(ctx context.Context, t campaign.Target, via *remote.Client) (*Client, error) {
	creds, err := readCredentials(t)
	if err != nil {
		return nil, settingsError{err}
	}
	provider, err := openstack.NewClient(creds.auth.IdentityEndpoint)
	if err != nil {
		return nil, settingsError{fmt.Errorf("auth_url: %w", err)}
	}
	transport := Transport(t, via)
	transport.TLSClientConfig = creds.tls
	provider.HTTPClient = http.Client{Transport: transport}
	provider.UserAgent.Prepend("cimut")

	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, loginTimeout)
		defer cancel()
	}
	if err := openstack.Authenticate(ctx, provider, creds.auth); err != nil {
		return nil, loginError(creds.auth.IdentityEndpoint, err)
	}
	secret.Register(provider.Token())
	if login := provider.ReauthFunc; login != nil {
		provider.ReauthBeforeTokenExpiration = min(renewalMargin, time.Until(provider.TokenExpiry())/4)
		provider.ReauthFunc = func(ctx context.Context) error {
			if err := login(ctx); err != nil {
				return loginError(creds.auth.IdentityEndpoint, err)
			}
			secret.Register(provider.Token())
			return nil
		}
	}
	client := &Client{Provider: provider}
	if err := client.readToken(creds.endpoints); err != nil {
		return nil, err
	}
	return client, nil
}

func (c *Client) readToken(where gophercloud.EndpointOpts) error {
	token, ok := c.Provider.GetAuthResult().(interface {
		ExtractProject() (*tokens.Project, error)
		ExtractRoles() ([]tokens.Role, error)
		ExtractServiceCatalog() (*tokens.ServiceCatalog, error)
	})
	if !ok {
		return settingsError{errors.New("the cloud's auth_url must be Keystone v3")}
	}
	project, projectErr := token.ExtractProject()
	roles, rolesErr := token.ExtractRoles()
	catalog, catalogErr := token.ExtractServiceCatalog()
	if err := errors.Join(projectErr, rolesErr, catalogErr); err != nil {
		return fmt.Errorf("read Keystone's token: %w", err)
	}
	if project == nil {
		return settingsError{errors.New("the login has no project: give the cloud a project_name or project_id")}
	}
	c.ProjectID = project.ID
	c.Admin = slices.ContainsFunc(roles, func(role tokens.Role) bool { return strings.EqualFold(role.Name, "admin") })
	for _, entry := range catalog.Entries {
		at := slices.IndexFunc(entry.Endpoints, func(e tokens.Endpoint) bool {
			return e.Interface == string(where.Availability) && slices.Contains([]string{"", e.Region, e.RegionID}, where.Region)
		})
		if entry.Type == "volumev3" {
			entry.Type = Volume
		}
		if at >= 0 {
			c.endpoints = append(c.endpoints, Endpoint{entry.Type, entry.Name, gophercloud.NormalizeURL(entry.Endpoints[at].URL)})
		}
	}
	if len(c.endpoints) == 0 {
		return settingsError{fmt.Errorf("the catalog has no %s endpoint in region %q", where.Availability, where.Region)}
	}
	return nil
}

// Endpoints returns the catalog as it was at the first login.
func (c *Client) Endpoints() []Endpoint { return slices.Clone(c.endpoints) }

// Has reports whether the catalog has a type of service.
func (c *Client) Has(service string) bool {
	return slices.ContainsFunc(c.endpoints, func(e Endpoint) bool { return e.Type == service })
}

// Service returns a gophercloud client for a type of service. Unlike gophercloud's own constructors
// it makes no request, so it cannot hang on a service that is down.
func (c *Client) Service(service string) (*gophercloud.ServiceClient, error) {
	at := slices.IndexFunc(c.endpoints, func(e Endpoint) bool { return e.Type == service })
	if at < 0 {
		return nil, settingsError{fmt.Errorf("the catalog has no %s service", service)}
	}
	client := &gophercloud.ServiceClient{ProviderClient: c.Provider, Type: service, Endpoint: c.endpoints[at].URL}
	if version, unversioned := map[string]string{Network: "v2.0/", Image: "v2/"}[service]; unversioned {
		client.ResourceBase = strings.TrimSuffix(client.Endpoint, version) + version
	}
	return client, nil
}

// Close drops idle connections.
func (c *Client) Close() { c.Provider.HTTPClient.CloseIdleConnections() }
