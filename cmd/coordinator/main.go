// The coordinator schedules drains, cordons nodes, evicts their pods and restores them.
package main

import (
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/internal/coordinator"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/names"
)

func main() {
	var config coordinator.Config
	os.Exit(daemon.Main(daemon.Program{
		Name:  names.Coordinator,
		Usage: "schedule and carry out node drains",
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "pod-name", EnvVars: []string{"POD_NAME"}, Destination: &config.PodName,
				Usage: "`NAME` of the pod that this runs in, so that the leader evicts itself last",
			},
			&cli.DurationFlag{
				Name: "lease-duration", Value: 15 * time.Second, Destination: &config.LeaseDuration,
				Usage: "how long a leader may be silent before a standby takes over",
			},
			&cli.Float64Flag{
				Name: "eviction-rate", Value: 100, Destination: &config.EvictionRate,
				Usage: "most evictions a second, over all nodes",
			},
		},
		New: func(common daemon.Common) (daemon.Service, error) {
			config.Common = common
			return coordinator.New(config)
		},
	}, os.Args))
}
