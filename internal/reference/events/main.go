// Command events writes the reference of Events from their contract.
package main

import (
	"bytes"
	_ "embed"
	"log"
	"os"
	"text/template"

	"github.com/nodedrain/nodedrain/pkg/events"
)

//go:generate go run .

//go:embed page.tmpl
var page string

func main() {
	contract := map[string]any{"Kinds": events.Kinds, "Facts": events.Facts}
	var out bytes.Buffer
	if err := template.Must(template.New("events").Parse(page)).Execute(&out, contract); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("../../../docs/reference/events.md", out.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
