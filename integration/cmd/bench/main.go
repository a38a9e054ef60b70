// Command bench measures nodedrain beside kubectl on a sandbox, and prints each target as met or missed.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/nodedrain/nodedrain/integration/internal/bench"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	options := bench.Options{Out: os.Stdout, Progress: os.Stderr}
	cases := flag.String("cases", strings.Join(bench.Cases(), ","), "the cases to measure")
	flag.IntVar(&options.Runs, "runs", 3, "how many runs a median is taken of")
	flag.DurationVar(&options.Idle, "idle", 70*time.Second, "how long to watch the idle daemons")
	flag.DurationVar(&options.NodeTime, "node-time", 10*time.Minute, "how long each node takes in the case slow-roll, which lasts twice that")
	flag.IntVar(&options.Nodes, "nodes", 1000, "how many nodes the case scale has, with ten pods each")
	chart := flag.String("chart", "", "draw the times beside kubectl's in this SVG `file`")
	flag.BoolVar(&options.Unreleased, "unreleased", false, "build as the tests do: quicker, but the binaries are larger")
	flag.BoolVar(&options.Verbose, "v", false, "count each run's requests by user, verb and resource")
	flag.BoolVar(&options.Trace, "trace", false, "list each run's requests, with their times")
	if flag.Parse(); flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: name cases with -cases", flag.Arg(0))
	}
	options.Cases = strings.Split(*cases, ",")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	results, err := bench.Run(ctx, options)
	if err != nil || *chart == "" {
		return err
	}
	svg, err := bench.Chart(results)
	if err != nil {
		return err
	}
	return os.WriteFile(*chart, svg, 0o644)
}
