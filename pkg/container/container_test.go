package container

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

func TestMountsAndPorts(t *testing.T) {
	c := parse(gjson.Parse(`{"Name": "/web", "HostConfig": {"NetworkMode": "default"},
		"Mounts": [{"Source": "/srv/app", "Destination": "/app/"}, {"Source": "/etc/web.ini", "Destination": "/app/web.ini"}],
		"NetworkSettings": {"Ports": {"81/tcp": null, "53/udp": [{"HostIp": "", "HostPort": "53"}],
			"80/tcp": [{"HostIp": "0.0.0.0", "HostPort": "8080"}, {"HostIp": "::", "HostPort": "8080"}]}}}`))
	c.engine = "docker"
	if !c.OwnNetwork || !slices.Equal(c.Published, []string{"127.0.0.1:8080"}) {
		t.Errorf("got %+v", c)
	}
	for real, want := range map[string]string{"/app/a.py": "/srv/app/a.py", "/app/web.ini": "/etc/web.ini", "/apple/a:b.py": "docker:web:/apple/a:b.py"} {
		got := c.Address(real)
		if address, inside := ParseAddress(got); got != want || inside != (want[0] != '/') || inside && address.Path != real {
			t.Errorf("%s: got %s, read back as %+v", real, got, address)
		}
	}
}
