package v1_test

import (
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var durations = map[v1.Duration]time.Duration{
	"0": 0, "0s": 0, "250ms": 250 * time.Millisecond, "90s": 90 * time.Second, "1h30m": 90 * time.Minute,
	"17d": 17 * 24 * time.Hour, "1.5d": 36 * time.Hour, "0.1d": 144 * time.Minute, "1d1h1m1s": 25*time.Hour + 61*time.Second,
}

var notDurations = []string{"", "1", "00", "d", "-1h", "1H", "1w", " 1h", "1h\n", "30m1h", "1h1h", ".5h", "1.h", "1e3s", "10000d"}

func TestDurationParse(t *testing.T) {
	for written, want := range durations {
		got, err := written.Parse()
		assert.NoError(t, err)
		assert.Equal(t, want, got, written)
	}
	for _, written := range notDurations {
		_, err := v1.Duration(written).Parse()
		assert.ErrorContains(t, err, "such as 90s", written)
	}
}

// schemaPatterns returns the pattern of each duration's CEL rule. CEL's matches is Go's regexp.
func schemaPatterns(f *testing.F) (patterns []*regexp.Regexp) {
	rule := regexp.MustCompile(`rule: self == '0' \|\| size\(self\) > 0 && self\.matches\('([^']+)'\)\n`)
	for _, resource := range []string{"drainpools", "drainrequests"} {
		crd, err := os.ReadFile("../../../manifests/crds/nodedrain.dev_" + resource + ".yaml")
		require.NoError(f, err)
		matches := rule.FindAllSubmatch(crd, -1)
		require.NotEmpty(f, matches, resource)
		for _, match := range matches {
			patterns = append(patterns, regexp.MustCompile(string(match[1])))
		}
	}
	return patterns
}

func FuzzDurationAcceptsWhatTheSchemaDoes(f *testing.F) {
	for written := range durations {
		f.Add(string(written))
	}
	for _, written := range notDurations {
		f.Add(written)
	}
	const longest = "9999.999d99999.999h9999999.999m999999999.999999999s999999999ms"
	f.Add(longest)
	for i := range len(longest) {
		f.Add(longest[:i] + "9" + longest[i:])
	}
	patterns := schemaPatterns(f)
	f.Fuzz(func(t *testing.T, written string) {
		got, err := v1.Duration(written).Parse()
		for _, pattern := range patterns {
			require.Equal(t, written == "0" || written != "" && pattern.MatchString(written), err == nil)
		}
		require.GreaterOrEqual(t, got, time.Duration(0), "it does not overflow")
		if standard, standardErr := time.ParseDuration(written); err == nil && standardErr == nil {
			require.Equal(t, standard, got)
		}
	})
}
