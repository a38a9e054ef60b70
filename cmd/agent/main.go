// The agent watches one node's drain, pre-checks it and tells how it goes.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/internal/agent"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/names"
)

func main() {
	// The agent has little to do, and runs on every node. The runtime would keep memory for each of its cores.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(50)

	var config agent.Config
	os.Exit(daemon.Main(daemon.Program{
		Name:  names.Agent,
		Usage: "pre-check one node's drains, and report their progress",
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "node-name", EnvVars: []string{"NODE_NAME"}, Destination: &config.NodeName,
				Usage: "`NAME` of the node that this runs on",
			},
			&cli.StringFlag{
				Name: "update-hook", Destination: &config.Host.Hook,
				Usage: "`PROGRAM` that is run as 'PROGRAM check|apply REVISION', with no shell",
			},
			&cli.StringFlag{
				Name: "reboot-command", Destination: &config.Host.RebootCommand,
				Usage: "`COMMAND` that reboots the host; split at spaces outside quotes, and run with no shell",
			},
			&cli.StringFlag{
				Name: "reboot-sentinel", Destination: &config.Host.SentinelFile,
				Usage: "drain and reboot the node while this `FILE` exists",
			},
			&cli.StringFlag{
				Name: "reboot-sentinel-command", Destination: &config.Host.SentinelCommand,
				Usage: "drain and reboot the node while this `COMMAND` exits 0; 1 means no, and any other code is an error",
			},
			&cli.DurationFlag{
				Name: "sentinel-interval", Destination: &config.Host.SentinelInterval, DefaultText: "5s for a file, 5m for a command",
				Usage: "time between looks at the sentinel",
			},
			&cli.StringFlag{
				Name: "host-root", Destination: &config.Host.Root,
				Usage: "`DIRECTORY` that is the root for the programs and the sentinel above",
			},
			&cli.DurationFlag{
				Name: "hook-timeout", Value: 30 * time.Minute, Destination: &config.Host.Timeout,
				Usage: "how long one run of any of those programs may take",
			},
		},
		New: func(common daemon.Common) (daemon.Service, error) {
			config.Common = common
			return agent.New(config)
		},
	}, os.Args))
}
