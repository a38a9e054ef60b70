package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// definition and schema are the parts of a CustomResourceDefinition that the page shows.
type definition struct {
	Spec struct {
		Names    struct{ Kind string }
		Versions []struct {
			Schema struct{ OpenAPIV3Schema schema }
		}
	}
}

type schema struct {
	Description, Type, Format string
	Default                   json.RawMessage
	Enum                      []any
	Required                  []string
	Validations               []struct{ Rule string } `json:"x-kubernetes-validations"`

	Minimum, Maximum, MaxLength, MaxItems, MaxProperties *int64

	Properties                  map[string]schema
	Items, AdditionalProperties *schema
}

func resources(_ context.Context, p *page) error {
	p.text("# Resources")
	p.text("Group `nodedrain.dev/v1`; DrainPolicy is namespaced, and the others are cluster-scoped. The API server refuses what is past a limit. `kubectl explain` has the same text.")
	files, err := definitionFiles()
	if err != nil {
		return err
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		var crd definition
		if err := yaml.Unmarshal(content, &crd); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		resource := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		p.text("## %s\n\n%s", crd.Spec.Names.Kind, strings.TrimSpace(resource.Description))
		for _, part := range []string{"spec", "status"} {
			p.table("Field of "+code(part), "Type", "Meaning")
			fields(p, "", resource.Properties[part])
		}
	}
	return nil
}

func fields(p *page, prefix string, parent schema) {
	for _, name := range slices.Sorted(maps.Keys(parent.Properties)) {
		field := parent.Properties[name]
		p.row(code(prefix+name), strings.Join(field.traits(slices.Contains(parent.Required, name)), "; "), field.Description)
		switch {
		// These have Kubernetes' own form.
		case name == "conditions", strings.HasSuffix(name, "Selector"):
		case field.Items != nil:
			fields(p, prefix+name+"[].", *field.Items)
		default:
			fields(p, prefix+name+".", field)
		}
	}
}

func (s schema) traits(required bool) []string {
	traits := []string{s.kind()}
	if required {
		traits = append(traits, "required")
	}
	if value := string(s.Default); value != "" && value != "{}" {
		traits = append(traits, "default "+code(strings.Trim(value, `"`)))
	}
	for _, limit := range []struct {
		format string
		value  *int64
	}{{"at least %d", s.Minimum}, {"at most %d", s.Maximum}, {"up to %d characters", s.MaxLength}, {"up to %d items", s.MaxItems}, {"up to %d keys", s.MaxProperties}} {
		if limit.value != nil && *limit.value > math.MinInt32 && *limit.value < math.MaxInt32 {
			traits = append(traits, fmt.Sprintf(limit.format, *limit.value))
		}
	}
	return traits
}

func (s schema) kind() string {
	switch {
	case len(s.Enum) > 0:
		return code(strings.Join(s.choices(), "`, `"))
	case s.Items != nil:
		return "list of " + s.Items.kind()
	case s.AdditionalProperties != nil:
		return "map to " + s.AdditionalProperties.kind()
	case s.Format == "date-time":
		return "time"
	case s.Type == "":
		return "integer or string"
	default:
		return s.Type
	}
}

// choices are the values of an enumeration, less those that a rule refuses, or that only spell an earlier one in another way.
func (s schema) choices() []string {
	var choices []string
	for _, value := range s.Enum {
		choice := fmt.Sprint(value)
		isRefused := slices.Contains(s.Validations, struct{ Rule string }{"self != '" + choice + "'"})
		if !isRefused && !slices.ContainsFunc(choices, func(earlier string) bool { return strings.EqualFold(earlier, choice) }) {
			choices = append(choices, choice)
		}
	}
	return choices
}
