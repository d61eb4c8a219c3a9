package collector

import (
	"os"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/plan"
	"cimut/pkg/secret"
)

// registerSecrets learns the secrets that the workload sends. A service may log them, and the workload may run elsewhere.
func registerSecrets(p *plan.Plan, target string) {
	if settings := p.Target(target); settings.UsesCloud(p.Campaign.Workload) {
		cloud.RegisterSecrets(settings)
	}
	for _, step := range p.Campaign.Workload.HTTP {
		for _, header := range step.Headers {
			for _, match := range campaign.Placeholder.FindAllString(header, -1) {
				if name, isVariable := strings.CutPrefix(match, "${"); isVariable {
					secret.Register(strings.TrimSpace(os.Getenv(strings.TrimSuffix(name, "}"))))
				}
			}
		}
	}
}
