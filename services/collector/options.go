package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"github.com/spf13/pflag"

	"cimut/pkg/secret"
	"cimut/services/collector/internal/influx"
)

// Options says where InfluxDB is. What is unset comes from INFLUX_URL, INFLUX_ORG and INFLUX_BUCKET,
// and the token always comes from INFLUX_TOKEN. With no URL, nothing is written.
type Options struct {
	InfluxURL, InfluxOrg, InfluxBucket string
}

// Flags binds the options to command-line flags.
func (o *Options) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&o.InfluxURL, "influx-url", "", "`URL` of an InfluxDB to write metrics to (INFLUX_URL); its token comes from INFLUX_TOKEN")
	flags.StringVar(&o.InfluxOrg, "influx-org", "", "InfluxDB 2 `organization` (INFLUX_ORG)")
	flags.StringVar(&o.InfluxBucket, "influx-bucket", "", "InfluxDB `bucket` or database (INFLUX_BUCKET, default cimut)")
}

// Validate checks the settings without reaching InfluxDB.
func (o Options) Validate() error {
	_, err := o.influx()
	return err
}

// Check proves that InfluxDB takes writes, if there is one.
func (o Options) Check(ctx context.Context) error {
	settings, err := o.influx()
	if err != nil || settings.URL == "" {
		return err
	}
	writer := influx.NewWriter(settings)
	defer writer.Close()
	if err := writer.Check(ctx); err != nil {
		return fmt.Errorf("InfluxDB at %s, bucket %q: %w", settings.URL, settings.Bucket, err)
	}
	return nil
}

func (o Options) influx() (influx.Settings, error) {
	settings := influx.Settings{
		URL:    cmp.Or(o.InfluxURL, os.Getenv("INFLUX_URL")),
		Org:    cmp.Or(o.InfluxOrg, os.Getenv("INFLUX_ORG")),
		Bucket: cmp.Or(o.InfluxBucket, os.Getenv("INFLUX_BUCKET"), "cimut"),
		Token:  os.Getenv("INFLUX_TOKEN"),
	}
	secret.Register(settings.Token)
	if settings.URL == "" {
		if o.InfluxOrg != "" || o.InfluxBucket != "" {
			return settings, errors.New("--influx-org and --influx-bucket need --influx-url")
		}
		return settings, nil
	}
	// Neither message quotes the URL, which may hold a password.
	switch address, err := url.Parse(settings.URL); {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return settings, errors.New("--influx-url: not a URL such as http://localhost:8086")
	case address.User != nil || address.RawQuery != "":
		return settings, errors.New("--influx-url: takes no credentials or query; put the token, or user:password, in INFLUX_TOKEN")
	}
	return settings, nil
}
