package openstack

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/md5"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	"golang.org/x/crypto/ssh"

	"cimut/pkg/cloud"
	"cimut/services/workload/internal/step"
)

// subnetRange is reserved for documentation, so it collides with no real network.
var subnetRange = netip.MustParsePrefix("203.0.113.0/24")

// createKeypair imports a public key whose private half is thrown away.
func (p *pass) createKeypair(ctx context.Context) error {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	public, err := ssh.NewPublicKey(&private.PublicKey)
	if err != nil {
		return err
	}
	text := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))
	if err := p.create(ctx, keypair, "", object{"public_key": text}); err != nil {
		return err
	}
	return p.verify(ctx, p.has(keypair, field{"public_key", text}, field{"fingerprint", ssh.FingerprintLegacyMD5(public)}))
}

func (p *pass) createImage(ctx context.Context) error {
	if err := p.create(ctx, image, "", object{"disk_format": "raw", "container_format": "bare", "visibility": "private"}); err != nil {
		return err
	}
	data := bytes.Repeat([]byte("cimut..."), 8<<10)
	if _, err := p.client.Call(ctx, cloud.Request{
		Service: cloud.Image, Method: http.MethodPut, Path: image.path(p.made[image.name]) + "/file", Body: data,
	}); err != nil {
		return err
	}
	if _, err := p.await(ctx, image, "active"); err != nil {
		return err
	}
	return p.verify(ctx, p.has(image,
		field{"size", len(data)}, field{"checksum", fmt.Sprintf("%x", md5.Sum(data))}, field{"visibility", "private"}))
}

func (p *pass) createNetwork(ctx context.Context) error {
	if err := p.create(ctx, network, "", object{"description": p.description()}); err != nil {
		return err
	}
	return p.verify(ctx, p.has(network, field{"status", "ACTIVE"}, field{"shared", false}, field{"project_id", p.client.ProjectID}))
}

func (p *pass) createSubnet(ctx context.Context) error {
	parent := p.made[network.name]
	if err := p.create(ctx, subnet, "", object{
		"network_id": parent, "ip_version": 4, "cidr": subnetRange, "enable_dhcp": false, "description": p.description(),
	}); err != nil {
		return err
	}
	return p.verify(ctx,
		p.has(subnet, field{"cidr", subnetRange}, field{"network_id", parent}, field{"gateway_ip", subnetRange.Addr().Next()}),
		p.has(network, field{"subnets.0", p.made[subnet.name]}))
}

func (p *pass) createSecurityGroup(ctx context.Context) error {
	if err := p.create(ctx, securityGroup, "", object{"description": p.description()}); err != nil {
		return err
	}
	rule, err := p.client.Call(ctx, cloud.Request{
		Service: cloud.Network, Method: http.MethodPost, Path: "security-group-rules",
		Body: object{"security_group_rule": object{
			"security_group_id": p.made[securityGroup.name], "direction": "ingress", "protocol": "tcp",
			"port_range_min": 22, "port_range_max": 22, "remote_ip_prefix": subnetRange,
		}},
	})
	if err != nil {
		return err
	}
	listed := fmt.Sprintf("security_group_rules.#(id==%q).", rule.Get("security_group_rule.id").Str)
	return p.verify(ctx, p.has(securityGroup,
		field{listed + "port_range_min", 22}, field{listed + "direction", "ingress"}, field{listed + "remote_ip_prefix", subnetRange}))
}

func (p *pass) createPort(ctx context.Context) error {
	attributes := object{"network_id": p.made[network.name], "description": p.description()}
	fields := []field{{"network_id", p.made[network.name]}, {"fixed_ips.0.subnet_id", p.made[subnet.name]}}
	if group := p.made[securityGroup.name]; group != "" {
		attributes["security_groups"] = []string{group}
		fields = append(fields, field{"security_groups.0", group})
	}
	if err := p.create(ctx, port, "", attributes); err != nil {
		return err
	}
	return p.verify(ctx, func(ctx context.Context) error {
		shown, err := port.show(ctx, p.client, p.made[port.name])
		if err != nil {
			return err
		}
		text := shown.Get("fixed_ips.0.ip_address").Str
		if address, _ := netip.ParseAddr(text); !subnetRange.Contains(address) {
			return step.Wrong("the port's address is %q, which is not in %s", text, subnetRange)
		}
		return expect(port.name, shown, fields...)
	})
}

func (p *pass) createVolume(ctx context.Context) error {
	if err := p.create(ctx, volume, "", object{"size": 1, "description": p.description()}); err != nil {
		return err
	}
	if _, err := p.await(ctx, volume, "available"); err != nil {
		return err
	}
	return p.verify(ctx, p.has(volume, field{"size", 1}, field{"attachments.#", 0}))
}
