// The agent watches one node's drain, pre-checks it and tells how it goes.
package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/internal/agent"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/names"
)

func main() {
	var config agent.Config
	os.Exit(daemon.Main(daemon.Program{
		Name:  names.Agent,
		Usage: "pre-check one node's drains, and report their progress",
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "node-name", EnvVars: []string{"NODE_NAME"}, Destination: &config.NodeName,
				Usage: "`NAME` of the node that this runs on",
			},
		},
		New: func(common daemon.Common) (daemon.Service, error) {
			config.Common = common
			return agent.New(config)
		},
	}, os.Args))
}
