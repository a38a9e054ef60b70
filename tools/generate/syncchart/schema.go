package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

//go:embed values.schema.yaml
var ownSchema []byte

type schema = map[string]any

// valuesSchema includes the pool's, so that Helm refuses a bad pool before it has changed anything else.
func valuesSchema(pools *unstructured.Unstructured) ([]byte, error) {
	versions, _, _ := unstructured.NestedSlice(pools.Object, "spec", "versions")
	if len(versions) != 1 {
		return nil, errors.New("the chart expects DrainPool to have one version")
	}
	version, _ := versions[0].(schema)
	spec, found, _ := unstructured.NestedMap(version, "schema", "openAPIV3Schema", "properties", "spec")
	if !found {
		return nil, errors.New("DrainPool has no schema for its spec")
	}

	var values schema
	if err := yaml.Unmarshal(ownSchema, &values); err != nil {
		return nil, err
	}
	values["definitions"] = schema{"poolSpec": tighten(spec)}
	content, err := json.MarshalIndent(tighten(values), "", "  ")
	return append(content, '\n'), err
}

// tighten makes a misspelt key an error at every depth, and drops what Helm does not check.
func tighten(s schema) schema {
	maps.DeleteFunc(s, func(keyword string, _ any) bool {
		return keyword == "description" || keyword == "default" || keyword == "format" || strings.HasPrefix(keyword, "x-kubernetes-")
	})
	if items, ok := s["items"].(schema); ok {
		tighten(items)
	}
	if properties, ok := s["properties"].(schema); ok {
		s["additionalProperties"] = false
		for _, property := range properties {
			tighten(property.(schema))
		}
	}
	return s
}
