// Package bench measures nodedrain's real binaries on a sandbox, beside the real kubectl, and judges each figure by its
// target. Times come from watches and from programs' exits, and counts from the API server's audit log.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/nodedrain/nodedrain/integration/internal/sandbox"
	"github.com/nodedrain/nodedrain/tools/programs"
	"github.com/nodedrain/nodedrain/tools/release/build"
)

// Options say what to measure, and what to tell.
type Options struct {
	Cases []string
	// Runs is how many times a timed step is taken.
	Runs int
	// Idle is how long the idle daemons are watched.
	Idle time.Duration
	// NodeTime is how long the command takes on each node of the case "slow-roll".
	NodeTime time.Duration
	// Nodes is the size of the case "scale".
	Nodes int
	// Unreleased builds as the tests do. That is quick where they have run, but the binaries are larger.
	Unreleased bool
	// Verbose counts each run's requests by user, verb and resource. Trace lists them one by one.
	Verbose, Trace bool
	// Out takes the figures, and Progress all else.
	Out, Progress io.Writer
}

// A benchmark has a new cluster to itself.
type benchmark struct {
	name    string
	start   func(context.Context, Options) (*sandbox.Cluster, error)
	measure func(context.Context, *rig) (Result, error)
}

var benchmarks = []benchmark{
	{"budget", startEmpty, underABudget.measure},
	{"full", startEmpty, aFullNode.measure},
	{"surge", startEmpty, twelvePods.measure},
	{"single", startEmpty, oneReplica.measure},
	{"strict", startEmpty, aStrictBudget.measure},
	{"roll", startEmpty, aRoll.measure},
	{"small-roll", startEmpty, aSmallRoll.measure},
	{"chains", startEmpty, twoChains.measure},
	{"jobs", startEmpty, aBusyPool.measure},
	{"calls", startEmpty, aLargeRoll.measure},
	{"slow-roll", startEmpty, measureSlowRoll},
	{"waiting", startEmpty, measureWaiting},
	{"notices", startEmpty, measureNotices},
	{"idle", startEmpty, measureIdle},
	{"scale", startFleet, measureScale},
}

func startEmpty(ctx context.Context, _ Options) (*sandbox.Cluster, error) { return sandbox.Start(ctx) }

// Cases names every case, in the order that they run.
func Cases() (names []string) {
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	return names
}

func (o Options) check() error {
	for _, name := range o.Cases {
		if !slices.Contains(Cases(), name) {
			return fmt.Errorf("there is no case %q: choose from %s", name, strings.Join(Cases(), ", "))
		}
	}
	if o.Runs < 1 {
		return fmt.Errorf("cannot take the median of %d runs", o.Runs)
	}
	if o.Nodes < fewestNodes {
		return fmt.Errorf("%d nodes are too few for a long queue: give at least %d", o.Nodes, fewestNodes)
	}
	if o.Idle <= 0 {
		return fmt.Errorf("cannot watch the idle daemons for %s", o.Idle)
	}
	if o.NodeTime < 0 {
		return fmt.Errorf("a node cannot take %s", o.NodeTime)
	}
	return nil
}

// Run measures the cases, and prints each one's figures as it ends. A missed target is a result, and no error.
func Run(ctx context.Context, options Options) ([]Result, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	binaries, err := os.MkdirTemp("", "nodedrain-bin-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(binaries)
	if err := options.build(ctx, binaries); err != nil {
		return nil, err
	}

	var results []Result
	for _, b := range benchmarks {
		if !slices.Contains(options.Cases, b.name) {
			continue
		}
		result, err := b.run(ctx, options, binaries)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", b.name, err)
		}
		result.print(options.Out)
		results = append(results, result)
	}
	printVerdict(options.Out, results)
	return results, nil
}

func (o Options) build(ctx context.Context, dir string) error {
	if o.Unreleased {
		return programs.Product(ctx, dir)
	}
	fmt.Fprintln(o.Progress, "Building nodedrain as for a release")
	for _, name := range []string{"agent", "coordinator", plugin} {
		if _, err := build.Program(ctx, name, build.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}, "v0.0.0-bench", dir); err != nil {
			return err
		}
	}
	return nil
}

func (b benchmark) run(ctx context.Context, options Options, binaries string) (_ Result, err error) {
	cluster, err := b.start(ctx, options)
	if err != nil {
		return Result{}, err
	}
	r := &rig{Cluster: cluster, options: options, name: b.name, binaries: binaries}
	defer func() { err = errors.Join(err, r.stopDaemons(), cluster.Err(), cluster.Stop()) }()
	return b.measure(ctx, r)
}
