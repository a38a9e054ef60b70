// syncchart writes the parts of the Helm chart that have their source in the kustomize manifests.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// copied are the manifests in which the chart changes only the namespace and the labels.
var copied = []string{
	"agent-policy.yaml",
	"agent-rbac.yaml",
	"coordinator-rbac.yaml",
	"placeholder-policy.yaml",
	"surge-policy.yaml",
	"user-policy.yaml",
	"user-roles.yaml",
	"components/hooks/hooks.yaml",
	"components/host/openshift.yaml",
	"components/host/policy.yaml",
	"components/host/rbac.yaml",
	"components/monitoring/podmonitor.yaml",
	"components/monitoring/prometheusrule.yaml",
	"components/webhook/policy.yaml",
	"components/webhook/rbac.yaml",
	"components/webhook/service.yaml",
	"components/webhook/webhook.yaml",
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: syncchart MANIFESTS")
		os.Exit(2)
	}
	if err := sync(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "syncchart:", err)
		os.Exit(1)
	}
}

func sync(manifests string) error {
	files, err := derive(manifests)
	if err != nil {
		return err
	}
	chart := filepath.Join(manifests, "chart")
	if err := errors.Join(os.RemoveAll(filepath.Join(chart, "files")), os.RemoveAll(filepath.Join(chart, "crds"))); err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(chart, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// derive returns the generated files, by their paths in the chart.
func derive(manifests string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range copied {
		content, err := os.ReadFile(filepath.Join(manifests, name))
		if err != nil {
			return nil, err
		}
		files["files/"+name] = withHeader(name, content)
	}

	crds, err := os.ReadDir(filepath.Join(manifests, "crds"))
	if err != nil {
		return nil, err
	}
	for _, entry := range crds {
		name := "crds/" + entry.Name()
		crd, err := readObject(filepath.Join(manifests, name))
		if err != nil {
			return nil, err
		}
		// Helm runs no template over crds/, so the label that kustomize adds goes in here.
		crd.SetLabels(map[string]string{"app.kubernetes.io/part-of": "nodedrain"})
		content, err := yaml.Marshal(crd)
		if err != nil {
			return nil, err
		}
		// helm show crds puts nothing between files.
		files[name] = append([]byte("---\n"), withHeader(name, content)...)

		if crd.GetName() == "drainpools.nodedrain.dev" {
			if files["values.schema.json"], err = valuesSchema(crd); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func withHeader(source string, content []byte) []byte {
	return fmt.Appendf(nil, "# Generated from manifests/%s by make generate. DO NOT EDIT.\n%s", source, content)
}

func readObject(path string) (*unstructured.Unstructured, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var object unstructured.Unstructured
	if err := yaml.Unmarshal(content, &object); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &object, nil
}
