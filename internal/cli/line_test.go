package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"
)

// offline runs the plugin with no cluster to find.
func offline(t *testing.T, line string) (printed string, code int) {
	t.Helper()
	t.Setenv("KUBECONFIG", t.TempDir()+"/none")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	var out bytes.Buffer
	code = Main(append([]string{"kubectl-nodedrain"}, strings.Fields(line)...), Streams{In: &bytes.Buffer{}, Out: &out, Err: &out})
	return out.String(), code
}

func TestFlagsAreReadWhereverTheyStand(t *testing.T) {
	for typed, want := range map[string]string{
		"run n1 --dry-run":                    "run --dry-run | n1",
		"--dry-run run n1":                    "run --dry-run | n1",
		"run --dry-run n1":                    "run --dry-run | n1",
		"--context prod run n1 --yes n2":      "run --context=prod --yes | n1 n2",
		"--context run run n1":                "run --context=run | n1",
		"run n1 --grace-period -1":            "run --grace-period=-1 | n1",
		"run -lpool=web -ojson":               "run -l=pool=web -o=json | ",
		"run --insecure-skip-tls-verify n1":   "run --insecure-skip-tls-verify | n1",
		"run n1 --reason --dry-run --dry-run": "run --reason=--dry-run --dry-run | n1",
		"run --yes -- --odd":                  "run --yes | --odd",
		"help run":                            "run --help | ",
	} {
		l, err := parseLine(strings.Fields(typed), commands(new(output)), newConnection().flags())
		require.NoError(t, err, typed)
		assert.Equal(t, want, strings.Join(l.forParser(), " ")+" | "+strings.Join(l.arguments, " "), typed)
	}
}

func TestNoTwoCommandsDisagreeOnWhetherAFlagHasAValue(t *testing.T) {
	takes := map[string]bool{}
	for _, each := range commands(new(output)) {
		for _, flag := range each.flags {
			for _, name := range flag.Names() {
				if earlier, seen := takes[name]; seen {
					assert.Equal(t, earlier, takesValue(each.flags, name), "%s --%s", each.name, name)
				}
				takes[name] = takesValue(each.flags, name)
			}
		}
	}
}

func TestBadUsageIsToldWithoutACluster(t *testing.T) {
	for typed, want := range map[string]string{
		"rnu n1":                                 "the nearest is run",
		"run":                                    "give node names",
		"run ,":                                  "give node names",
		"run n1 -l a=b":                          "not both",
		"run --selector=":                        "every node",
		"run -l a=b=c":                           "-l",
		"run n1 --dryrun":                        "dryrun",
		"run n1 --dry-run=maybe":                 "client, server or none",
		"run n1 --timeout":                       "needs a value",
		"run n1 --timeout 5":                     "such as 90s",
		"run n1 --action local=Evict":            "the kinds are",
		"run n1 --action job=Kill":               "the actions are",
		"run n1 --action job":                    "KIND=ACTION",
		"run n1 --force --action unmanaged=Skip": "two actions",
		"run n1 --pod-action web-0=Skip":         "NAMESPACE/POD",
		"run n1 --pod-selector a>1":              "not supported",
		"run n1 --priority 9999999999":           "--priority is between",
		"run n1 -o xml":                          "json, yaml and wide",
		"run n1 --reason " + strings.Repeat("x", 1025): "at most 1024",
		"cancel":                              "--all",
		"cancel n1 --all":                     "--all",
		"roll n1":                             "--exec COMMAND",
		"roll --exec true":                    "give node names",
		"roll n1 --exec true --no-wait":       "runs on this machine",
		"roll --pool web":                     "--to REVISION",
		"roll --all n1 --exec true":           "only one of",
		"roll --all --pool web --exec true":   "only one of",
		"roll --pool a,b --exec true":         "one pool",
		"roll --all --pool web --to v2":       "--all does not go with",
		"roll --pool web --to V2":             "lower-case",
		"roll --pool web --to v2 n1":          "take no nodes",
		"roll --pool web --to v2 --exec true": "--exec does not go with",
		"resolve":                             "one node or request",
		"list extra":                          "unexpected",
	} {
		printed, code := offline(t, typed)
		assert.Equal(t, exitUsage, code, typed)
		assert.Contains(t, printed, want, typed)
	}
}

func TestWithoutAClusterEveryCommandButVersionExitsFive(t *testing.T) {
	for _, typed := range []string{"run n1", "list", "watch", "resolve n1", "cancel n1", "uncordon n1", "pause", "resume", "doctor"} {
		printed, code := offline(t, typed)
		assert.Equal(t, exitUnreachable, code, typed)
		assert.Contains(t, printed, "no cluster is configured", typed)
	}
	printed, code := offline(t, "version -o yaml")
	assert.Zero(t, code)
	assert.Contains(t, printed, "version: ")
}

func TestEveryHelpHasAnExampleAndFits(t *testing.T) {
	var all strings.Builder
	for _, name := range append([]string{""}, namesOf(commands(new(output)))...) {
		help, code := offline(t, name+" --help")
		assert.Zero(t, code)
		assert.Contains(t, help, "Examples:\n  kubectl nodedrain "+name)
		for line := range strings.Lines(help) {
			assert.LessOrEqual(t, len(line), 81, line)
		}
		all.WriteString(help + "\n")
	}
	golden.Assert(t, all.String(), "help.golden")
}

func TestSuggestedCommandsNameTheClusterButNoCredential(t *testing.T) {
	c := newConnection()
	require.NoError(t, c.set.Parse([]string{"--kubeconfig=/home/a b/config", "--token=secret"}))
	c.contextName = "prod; reboot"
	assert.Equal(t, `kubectl get pods --kubeconfig='/home/a b/config' --context='prod; reboot'`, c.pin("kubectl get pods"))
	assert.Empty(t, c.pin(""))
}

func TestNodeNamesAreReadAsPeoplePasteThem(t *testing.T) {
	assert.Equal(t, []string{"n1", "n2", "n3"}, nodeNames([]string{"n2,N1,", "node/n1", "nodes/n3\r\nn2"}))
	assert.Equal(t, " (the nearest is ip-10-0-0-1.ec2.internal)", didYouMean("ip-10-0-0-1", []string{"ip-10-0-0-2", "ip-10-0-0-1.ec2.internal"}))
}
