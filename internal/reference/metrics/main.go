// Command metrics writes the reference of metrics from their definitions.
package main

import (
	"bytes"
	_ "embed"
	"log"
	"os"
	"text/template"

	"github.com/nodedrain/nodedrain/internal/metrics"
)

//go:generate go run .

//go:embed page.tmpl
var page string

func main() {
	var out bytes.Buffer
	if err := template.Must(template.New("metrics").Parse(page)).Execute(&out, metrics.All()); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("../../../docs/reference/metrics.md", out.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
