package names_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodedrain/nodedrain/internal/names"
)

func TestAnyValidNameDerivesAValidOne(t *testing.T) {
	for _, base := range []string{"n", strings.Repeat("a", 253), strings.Repeat("a.", 126) + "a", strings.Repeat("a-", 126) + "a"} {
		assert.Empty(t, validation.IsDNS1123Subdomain(names.Derive(base, "key")))
		assert.Empty(t, validation.IsDNS1123Subdomain(names.WithSuffix(base, ".12")))
	}
}

func TestDerivedNamesOutliveAnUpgrade(t *testing.T) {
	assert.Equal(t, "n1-ca978112ca", names.Derive("n1", "a"))
	assert.NotEqual(t, names.Derive("n1", "ab", "c"), names.Derive("n1", "a", "bc"))
}
