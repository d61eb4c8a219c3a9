package main

import (
	"encoding/json"

	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

var dataSource = common.DataSourceRef{Type: new("influxdb"), Uid: new("cimut-influxdb")}

type board struct {
	uid, title, since string
	// filters are the tags that the viewer can choose values of.
	filters []string
	panels  []panel
}

type panel struct {
	look               look
	title, unit, alias string
	query              string
}

type look int

const (
	lines look = iota
	dots
	bars
	statusBands
	table
)

// rawQuery is a target of the InfluxDB data source, for which the SDK has no builder.
type rawQuery map[string]any

func (q rawQuery) Build() (variants.Dataquery, error) { return variants.UnknownDataquery(q), nil }

func (b board) render() ([]byte, error) {
	//nolint:staticcheck // Only the newest Grafanas read its successor, the v2 schema.
	builder := dashboard.NewDashboardBuilder(b.title).Uid(b.uid).Tags([]string{"cimut"}).Readonly().
		Time(b.since, "now").Refresh("10s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("cimut").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{"cimut"}).IncludeVars(true).KeepTime(true)).
		Annotation(dashboard.NewAnnotationQueryBuilder().Name("Experiments").Datasource(dataSource).Enable(true).IconColor("purple").Target(rawQuery{
			"refId": "Anno", "rawQuery": true, "fromAnnotations": true, "query": experiments,
			"textColumn": "title", "tagsColumn": "verdict", "timeEndColumn": "ended",
		}))
	for _, tag := range b.filters {
		builder.WithVariable(dashboard.NewQueryVariableBuilder(tag).Datasource(dataSource).
			Query(dashboard.StringOrMap{String: new(`SHOW TAG VALUES FROM node WITH KEY = "` + tag + `"`)}).
			Refresh(dashboard.VariableRefreshOnDashboardLoad).Multi(true).IncludeAll(true).AllValue(".*"))
	}
	for i, p := range b.panels {
		builder.WithPanel(p.builder().Id(uint32(i + 1)))
	}
	built, err := builder.Build()
	if err != nil {
		return nil, err
	}
	content, err := json.MarshalIndent(built, "", "  ")
	return append(content, '\n'), err
}

func (p panel) builder() *dashboard.PanelBuilder {
	target := rawQuery{"refId": "A", "rawQuery": true, "query": p.query, "alias": p.alias, "resultFormat": "time_series"}
	builder := dashboard.NewPanelBuilder().Title(p.title).Datasource(dataSource).Unit(p.unit).Span(12).Height(9)
	switch p.look {
	case lines:
		// Samples come about once a second, so a shorter bucket could be empty by chance.
		builder.Type("timeseries").Interval("2s").Min(0)
	case dots:
		builder.Type("timeseries").Min(0).Custom(map[string]any{"drawStyle": "points", "pointSize": 6})
	case bars:
		builder.Type("bargauge").Min(0).ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdPaletteClassic)).
			Options(map[string]any{"orientation": "horizontal", "displayMode": "basic", "reduceOptions": map[string]any{"calcs": []string{"lastNotNull"}}})
	case statusBands:
		builder.Type("state-timeline").Interval("2s").Span(24).Height(14).Mappings([]dashboard.ValueMapping{{ValueMap: &dashboard.ValueMap{
			Type: dashboard.MappingTypeValueToText,
			Options: map[string]dashboard.ValueMappingResult{
				"active": {Color: new("green")}, "starting": {Color: new("yellow")}, "inactive": {Color: new("gray")}, "failed": {Color: new("red")},
			},
		}}})
	case table:
		target["resultFormat"] = "table"
		builder.Type("table").Span(24).Height(12)
	}
	return builder.WithTarget(target)
}
