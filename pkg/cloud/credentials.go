package cloud

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"

	"cimut/pkg/campaign"
	"cimut/pkg/secret"
)

// environmentCloud is the name that OpenStack's own tools give to the OS_* variables.
const environmentCloud = "envvars"

type credentials struct {
	auth      gophercloud.AuthOptions
	endpoints gophercloud.EndpointOpts
	tls       *tls.Config
}

// readCredentials resolves a target's cloud from clouds.yaml or, if it names none, from the OS_* variables.
func readCredentials(t campaign.Target) (c credentials, err error) {
	name := cmp.Or(t.Cloud, os.Getenv("OS_CLOUD"), environmentCloud)
	options := []clouds.ParseOption{clouds.WithCloudName(name)}
	file := cmp.Or(t.CloudsFile, os.Getenv("OS_CLIENT_CONFIG_FILE"))
	if name == environmentCloud {
		file = "the OS_* variables"
		entry, err := environmentEntry()
		if err != nil {
			return c, err
		}
		options = append(options, clouds.WithCloudsYAML(bytes.NewReader(entry)))
	} else if file != "" {
		options = append(options, clouds.WithLocations(file))
	}
	if t.Region != "" {
		options = append(options, clouds.WithRegion(t.Region))
	}
	if c.auth, c.endpoints, c.tls, err = parse(options); err != nil {
		if errors.Is(err, io.EOF) {
			err = errors.New("the file is empty")
		}
		return c, fmt.Errorf("cloud %s in %s: %w", name, cmp.Or(file, "clouds.yaml"), err)
	}
	if c.auth.IdentityEndpoint == "" {
		return c, fmt.Errorf("cloud %s has no auth_url", name)
	}
	completeAuth(&c.auth)
	for _, value := range []string{c.auth.Password, c.auth.ApplicationCredentialSecret, c.auth.TokenID} {
		if value != "" {
			secret.Register(value)
		}
	}
	return c, nil
}

// RegisterSecrets has a target's credentials masked in this process, if they can be read here.
func RegisterSecrets(t campaign.Target) { _, _ = readCredentials(t) }

// parse guards against gophercloud's panic on an entry without auth.
func parse(options []clouds.ParseOption) (auth gophercloud.AuthOptions, endpoints gophercloud.EndpointOpts, config *tls.Config, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its entry in clouds.yaml has no auth section")
		}
	}()
	return clouds.Parse(options...)
}

// completeAuth accepts what OpenStack's own tools accept and gophercloud refuses.
func completeAuth(auth *gophercloud.AuthOptions) {
	auth.AllowReauth = auth.TokenID == ""
	if auth.Password == "" && auth.TokenID == "" && auth.ApplicationCredentialSecret == "" {
		auth.Password = os.Getenv("OS_PASSWORD") // Horizon's clouds.yaml leaves the password out.
	}
	if auth.ApplicationCredentialSecret != "" {
		auth.Scope, auth.TenantID, auth.TenantName, auth.Password = nil, "", "", ""
	}
	if auth.UserID != "" {
		auth.Username = ""
	}
	if auth.Username == "" {
		auth.DomainID, auth.DomainName = "", ""
	} else {
		oneDomain(&auth.DomainID, &auth.DomainName)
	}
	if scope := auth.Scope; scope != nil && scope.ProjectName != "" {
		oneDomain(&scope.DomainID, &scope.DomainName)
	}
}

// oneDomain leaves exactly one of a domain's id and name.
func oneDomain(id, name *string) {
	if *id != "" || *name == "" {
		*id, *name = cmp.Or(*id, "default"), ""
	}
}

// environmentEntry writes the OS_* variables as a clouds.yaml, so that one parser serves both.
func environmentEntry() ([]byte, error) {
	if os.Getenv("OS_AUTH_URL") == "" {
		return nil, errors.New("no cloud is given: set the target's cloud to an entry of clouds.yaml, or set OS_CLOUD, or OS_AUTH_URL and the other OS_* variables")
	}
	auth := map[string]string{"project_id": os.Getenv("OS_TENANT_ID"), "project_name": os.Getenv("OS_TENANT_NAME")}
	for key := range strings.FieldsSeq(`auth_url username user_id password token project_id project_name
		user_domain_id user_domain_name project_domain_id project_domain_name domain_id domain_name
		application_credential_id application_credential_name application_credential_secret`) {
		auth[key] = cmp.Or(os.Getenv("OS_"+strings.ToUpper(key)), auth[key])
	}
	insecure, _ := strconv.ParseBool(os.Getenv("OS_INSECURE"))
	entry := map[string]any{"auth": auth, "verify": !insecure, "interface": os.Getenv("OS_ENDPOINT_TYPE")}
	return json.Marshal(map[string]any{"clouds": map[string]any{environmentCloud: entry}})
}
