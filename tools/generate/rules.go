package main

import (
	"os"
	"path/filepath"
	"strings"
)

const ruleHead = `# Generated from rules.yaml by "make generate". DO NOT EDIT.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: nodedrain
  namespace: nodedrain-system
  labels:
    app.kubernetes.io/part-of: nodedrain
spec:
`

// wrapRules puts the plain Prometheus rules in a PrometheusRule, as kustomize cannot include a file.
func wrapRules() error {
	component := filepath.Join(root, "manifests", "components", "monitoring")
	rules, err := os.ReadFile(filepath.Join(component, "rules.yaml"))
	if err != nil {
		return err
	}
	var resource strings.Builder
	resource.WriteString(ruleHead)
	for line := range strings.Lines(string(rules)) {
		if line != "\n" {
			resource.WriteString("  ")
		}
		resource.WriteString(line)
	}
	return os.WriteFile(filepath.Join(component, "prometheusrule.yaml"), []byte(resource.String()), 0o644)
}
