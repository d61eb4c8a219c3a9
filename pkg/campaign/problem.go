package campaign

// Problem is one thing wrong with a campaign.
type Problem struct {
	// Path names the setting, as in workload.http[0].url.
	Path  string
	Cause string
}
