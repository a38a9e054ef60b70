package main

import (
	"context"
	"embed"
	"text/template"

	"github.com/nodedrain/nodedrain/internal/daemon/metrics"
	"github.com/nodedrain/nodedrain/internal/text/wording"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "*.tmpl"))

func eventsPage(_ context.Context, p *page) error {
	p.WriteString("\n")
	return templates.ExecuteTemplate(p, "events.md.tmpl", map[string]any{"Kinds": wording.EventKinds, "Facts": wording.EventAnnotations})
}

func metricsPage(_ context.Context, p *page) error {
	p.WriteString("\n")
	return templates.ExecuteTemplate(p, "metrics.md.tmpl", metrics.All())
}
