package main

import (
	"context"
	"embed"
	"text/template"

	"github.com/nodedrain/nodedrain/internal/contract"
	"github.com/nodedrain/nodedrain/internal/metrics"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "*.tmpl"))

func eventsPage(_ context.Context, p *page) error {
	p.WriteString("\n")
	return templates.ExecuteTemplate(p, "events.md.tmpl", map[string]any{"Kinds": contract.Kinds, "Facts": contract.Facts})
}

func metricsPage(_ context.Context, p *page) error {
	p.WriteString("\n")
	return templates.ExecuteTemplate(p, "metrics.md.tmpl", metrics.All())
}
