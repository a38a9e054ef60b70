package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/nodedrain/nodedrain/internal/cli/command"
	"github.com/nodedrain/nodedrain/internal/cli/exit"
)

// offline runs the plugin with no cluster to find.
func offline(t *testing.T, line string) (printed string, code int) {
	t.Helper()
	t.Setenv("KUBECONFIG", t.TempDir()+"/none")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	var out bytes.Buffer
	code = Main(append([]string{"kubectl-nodedrain"}, strings.Fields(line)...), genericiooptions.IOStreams{In: &bytes.Buffer{}, Out: &out, ErrOut: &out})
	return out.String(), code
}

func TestFlagsAreReadWhereverTheyStand(t *testing.T) {
	for typed, want := range map[string]string{
		"run n1 --dry-run":                    "run --dry-run=client | n1",
		"--dry-run run n1":                    "run --dry-run=client | n1",
		"-y run n1":                           "run --yes=true | n1",
		"run --dry-run n1":                    "run --dry-run=client | n1",
		"--context prod run n1 --yes n2":      "run --yes=true --context=prod | n1 n2",
		"--context run run n1":                "run --context=run | n1",
		"run n1 --grace-period -1":            "run --grace-period=-1 | n1",
		"run -lpool=web -ojson":               "run --selector=pool=web --output=json | ",
		"run --insecure-skip-tls-verify n1":   "run --insecure-skip-tls-verify=true | n1",
		"run n1 --reason --dry-run --dry-run": "run --reason=--dry-run --dry-run=client | n1",
		"run --yes -- --odd":                  "run --yes=true | --odd",
	} {
		cmd, rest, err := rootCommand(command.NewEnv(genericiooptions.IOStreams{})).Find(strings.Fields(typed))
		require.NoError(t, err, typed)
		require.NoError(t, cmd.ParseFlags(rest), typed)
		got := cmd.Name()
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				got += " --" + flag.Name + "=" + flag.Value.String()
			}
		})
		assert.Equal(t, want, got+" | "+strings.Join(cmd.Flags().Args(), " "), typed)
	}
}

func TestNoTwoCommandsDisagreeOnWhetherAFlagHasAValue(t *testing.T) {
	takes := map[string]bool{}
	for _, cmd := range rootCommand(command.NewEnv(genericiooptions.IOStreams{})).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if earlier, seen := takes[flag.Name]; seen {
				assert.Equal(t, earlier, flag.NoOptDefVal == "", "%s --%s", cmd.Name(), flag.Name)
			}
			takes[flag.Name] = flag.NoOptDefVal == ""
		})
	}
}

func TestBadUsageIsToldWithoutACluster(t *testing.T) {
	for typed, want := range map[string]string{
		"rnu n1":                                 "the nearest is run",
		"drain":                                  "give node names",
		"drian n1":                               "the nearest is drain",
		"cordon n1":                              "use kubectl cordon",
		"unpause":                                `"unpause"; see`,
		"retry n1":                               `"retry"; see`,
		"run n1 --enable-eviction":               "--enable-eviction; see",
		"run n1 --pool web":                      "only one of",
		"run":                                    "give node names",
		"run ,":                                  "give node names",
		"run n1 -l a=b":                          "not both",
		"run --selector=":                        "every node",
		"run -l a=b=c":                           "-l",
		"plan":                                   "give node names",
		"plan --all --max-unavailable 0":         "at least 1",
		"plan --all --node-time 5":               "such as 90s",
		"plan --all --node-time 9999h":           "at most",
		"run n1 --dryrun":                        "--dryrun (the nearest is --dry-run)",
		"run n1 --contxt prod":                   "the nearest is --context",
		"run n1 --dry-run=maybe":                 "client, server or none",
		"run n1 --timeout":                       "needs an argument",
		"run n1 --timeout 5":                     "such as 90s",
		"run n1 --action local=Evict":            "the kinds are",
		"run n1 --action job=Kill":               "the actions are",
		"run n1 --action job":                    "KIND=ACTION",
		"run n1 --force --action unmanaged=Skip": "two actions",
		"run n1 --pod-action web-0=Skip":         "NAMESPACE/POD",
		"run n1 --pod-selector a>1":              "not supported",
		"run n1 --pod-resource=":                 "one resource",
		"check n1 --pod-resource a/gpu,b/gpu":    "one resource",
		"run n1 --priority 9999999999":           "--priority is between",
		"run n1 -o xml":                          "json, yaml and wide",
		"run n1 --reason " + strings.Repeat("x", 1025): "at most 1024",
		"cancel":                        "--all",
		"cancel n1 --all":               "--all",
		"roll n1":                       "--exec COMMAND",
		"roll --exec true":              "give node names",
		"roll n1 --exec true --no-wait": "runs on this machine",
		"roll n1 --exec true --wait-for-reboot --pod-resource a/gpu": "a reboot would stop",
		"roll n1 --exec true --wait-for-reboot --pod-selector a=b":   "a reboot would stop",
		"roll --pool web --to v2 --pod-resource a/gpu":               "--pod-resource",
		"roll --pool web":                     "--to REVISION",
		"roll --all n1 --exec true":           "only one of",
		"roll --all --pool web --exec true":   "only one of",
		"roll --pool a --pool= --exec true":   "--pool is empty",
		"roll --all --pool web --to v2":       "--all does not go with",
		"roll --pool web --to v/2":            "plus signs",
		"roll --pool web --to v2 n1":          "take no nodes",
		"roll --pool web --to v2 --exec true": "--exec does not go with",
		"resolve":                             "one node or request",
		"list extra":                          "unexpected",
	} {
		printed, code := offline(t, typed)
		assert.Equal(t, exit.BadUsage, code, typed)
		assert.Contains(t, printed, want, typed)
	}
}

func TestWithoutAClusterEveryCommandButVersionExitsFive(t *testing.T) {
	for _, typed := range []string{"run n1", "list", "watch", "resolve n1", "cancel n1", "uncordon n1", "pause", "resume", "doctor"} {
		printed, code := offline(t, typed)
		assert.Equal(t, exit.Unreachable, code, typed)
		assert.Contains(t, printed, "no cluster is configured", typed)
	}
	printed, code := offline(t, "version -o yaml")
	assert.Zero(t, code)
	assert.Contains(t, printed, "version: ")
}

func TestEveryHelpHasAnExampleAndFits(t *testing.T) {
	var all strings.Builder
	names := []string{""}
	for _, cmd := range rootCommand(command.NewEnv(genericiooptions.IOStreams{})).Commands() {
		names = append(names, cmd.Name())
	}
	for _, name := range names {
		help, code := offline(t, name+" --help")
		assert.Zero(t, code)
		same, _ := offline(t, "help "+name)
		assert.Equal(t, help, same)
		assert.Contains(t, help, "Examples:\n  kubectl nodedrain "+name)
		for line := range strings.Lines(help) {
			assert.LessOrEqual(t, len(line), 81, line)
		}
		all.WriteString(help + "\n")
	}
	golden.Assert(t, all.String(), "help.golden")
}
