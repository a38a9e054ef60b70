package scenarios

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodedrain/nodedrain/integration/internal/fixture"
	"github.com/nodedrain/nodedrain/integration/internal/harness"
	"github.com/nodedrain/nodedrain/internal/kube/lean"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

// A list is decoded whole, so one object that does not decode would stop every drain. Any string and any
// boolean decodes, which leaves numbers and times.
var oddValues = map[string][]string{
	"integer": {`2147483648`, `-2147483649`, `9223372036854775808`, `1.0`, `1e3`, `1e19`, `1e30`},
	"date-time": {
		`"2030-01-01t00:00:00z"`, `"2030-01-01T00:00:00+99:99"`, `"2030-01-01T00:00:00x5Z"`, `"2030-02-30T00:00:00Z"`,
		`"2030-01-01T00:00:00ZT"`, `"0000-01-01T00:00:00+14:00"`, `"2030-01-01T00:00:00-14:59"`, `"2030-01-01T23:59:60Z"`, `"2030-01-01T00:00:00.123456789012Z"`,
	},
}

func TestWhatTheSchemaAcceptsCanBeDecoded(t *testing.T) {
	s := harness.Start(t, harness.Setup{NoDaemons: true})
	drain := &v1.NodeDrain{ObjectMeta: metav1.ObjectMeta{Name: "x"}, Spec: v1.NodeDrainSpec{NodeName: "n1", NodeUID: "n1", Request: "x", Mode: v1.ModeDrain}}
	s.Create(fixture.Pool("x", v1.DrainPoolSpec{NodeSelector: fixture.Matching("a", "b")}), fixture.Drain("x", "n1"), drain,
		&v1.DrainPolicy{ObjectMeta: metav1.ObjectMeta{Name: "x", Namespace: metav1.NamespaceDefault}})

	client := s.Cluster.Client
	tryOddValues(t, s, "drainpools", client.Pools)
	tryOddValues(t, s, "drainrequests", client.Requests)
	tryOddValues(t, s, "drainpolicies", client.Policies(metav1.NamespaceDefault))
	tryOddValues(t, s, "nodedrains", client.Drains)
}

func tryOddValues[T any](t *testing.T, s *harness.Scenario, resource string, client lean.Patcher[T]) {
	var root fieldSchema
	require.NoError(t, json.Unmarshal([]byte(s.Kubectl("get", "crd", resource+".nodedrain.dev", "-o", "jsonpath={.spec.versions[0].schema.openAPIV3Schema}")), &root))
	tried := 0
	for part, subresources := range map[string][]string{"spec": nil, "status": {"status"}} {
		root.Properties[part].eachLeaf(part, func(path string, leaf fieldSchema, body string) {
			try := func(value string) error {
				patch := `{"` + part + `": ` + strings.Replace(body, hole, value, 1) + `}`
				_, err := client.Patch(t.Context(), "x", types.MergePatchType, []byte(patch), metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}}, subresources...)
				return err
			}
			require.NoError(t, try(leaf.sample()), "an ordinary value for %s of %s", path, resource)
			for _, value := range oddValues[leaf.kind()] {
				tried++
				if err := try(value); !apierrors.IsInvalid(err) {
					assert.NoError(t, err, "%s as %s of %s", value, path, resource)
				}
			}
		})
	}
	assert.Positive(t, tried, resource)
}

// hole is where a value goes.
const hole = "<value>"

type fieldSchema struct {
	Type, Format string
	Enum         []json.RawMessage
	Required     []string
	Properties   map[string]fieldSchema
	Items        *fieldSchema
}

func (f fieldSchema) kind() string {
	switch {
	case f.Format == "date-time":
		return f.Format
	case f.Type == "" && len(f.Enum) == 0: // an integer or a string
		return "integer"
	default:
		return f.Type
	}
}

// eachLeaf visits each number and time, with the least JSON that holds it.
func (f fieldSchema) eachLeaf(path string, visit func(path string, leaf fieldSchema, body string)) {
	if oddValues[f.kind()] != nil {
		visit(path, f, hole)
	}
	if f.Items != nil {
		f.Items.eachLeaf(path+"[]", func(path string, leaf fieldSchema, body string) { visit(path, leaf, "["+body+"]") })
	}
	for name, field := range f.Properties {
		field.eachLeaf(path+"."+name, func(inner string, leaf fieldSchema, body string) {
			fields := map[string]string{name: body}
			if path != "spec" { // the object has the rest of its spec already
				fields = f.requiredFields()
				fields[name] = body
			}
			visit(inner, leaf, jsonObject(fields))
		})
	}
}

func (f fieldSchema) sample() string {
	if len(f.Enum) > 0 {
		return string(f.Enum[0])
	}
	return map[string]string{
		"integer": `1`, "date-time": `"2030-01-01T00:00:00Z"`, "string": `"x"`, "boolean": `true`, "array": `[]`, "object": jsonObject(f.requiredFields()),
	}[f.kind()]
}

func (f fieldSchema) requiredFields() map[string]string {
	fields := map[string]string{}
	for _, name := range f.Required {
		// A freeze has to end after it begins.
		if fields[name] = f.Properties[name].sample(); name == "until" {
			fields[name] = `"2031-01-01T00:00:00Z"`
		}
	}
	return fields
}

func jsonObject(fields map[string]string) string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		members = append(members, `"`+name+`": `+fields[name])
	}
	return "{" + strings.Join(members, ", ") + "}"
}
