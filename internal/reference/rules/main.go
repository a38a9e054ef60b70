// Command rules wraps the plain Prometheus rules in a PrometheusRule, as kustomize cannot include a file.
package main

import (
	"log"
	"os"
	"strings"
)

//go:generate go run .

const component = "../../../manifests/components/monitoring/"

const head = `# Generated from rules.yaml by "make generate". DO NOT EDIT.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: nodedrain
  namespace: nodedrain-system
  labels:
    app.kubernetes.io/part-of: nodedrain
spec:
`

func main() {
	rules, err := os.ReadFile(component + "rules.yaml")
	if err != nil {
		log.Fatal(err)
	}
	var resource strings.Builder
	resource.WriteString(head)
	for line := range strings.Lines(string(rules)) {
		if line != "\n" {
			resource.WriteString("  ")
		}
		resource.WriteString(line)
	}
	if err := os.WriteFile(component+"prometheusrule.yaml", []byte(resource.String()), 0o644); err != nil {
		log.Fatal(err)
	}
}
