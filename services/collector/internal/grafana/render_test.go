package main

import (
	"os"
	"strings"
	"testing"
)

func deployed(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../../../deploy/grafana/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestCommittedDashboardsAreUpToDate(t *testing.T) {
	for _, b := range boards {
		if content, err := b.render(); err != nil || string(content) != deployed(t, "dashboards/"+b.uid+".json") {
			t.Errorf("%s is stale (%v); run: go generate ./services/collector/internal/grafana", b.uid, err)
		}
	}
	if !strings.Contains(deployed(t, "provisioning/datasources/cimut.yaml"), "uid: "+*dataSource.Uid+"\n") {
		t.Error("the dashboards' data source is not the provisioned one")
	}
}
