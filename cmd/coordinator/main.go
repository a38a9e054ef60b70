// The coordinator schedules drains, cordons nodes, evicts their pods and restores them.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/internal/coordinator"
	"github.com/nodedrain/nodedrain/internal/coordinator/gate"
	"github.com/nodedrain/nodedrain/internal/daemon"
	"github.com/nodedrain/nodedrain/internal/drain/nodestate"
	"github.com/nodedrain/nodedrain/internal/names"
	"github.com/nodedrain/nodedrain/internal/text"
	v1 "github.com/nodedrain/nodedrain/pkg/api/v1"
)

var handshakes = map[string]nodestate.Handshake{"nodedrain": nodestate.OwnHandshake, "openshift": nodestate.OpenShiftHandshake}

func main() {
	var config coordinator.Config
	var prometheusURL, prometheusConfig, handshake, keepRequests string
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
			&cli.StringFlag{Name: "prometheus-url", Destination: &prometheusURL, Usage: "`URL` of the Prometheus that answers the pools' gates"},
			&cli.StringFlag{
				Name: "prometheus-http-config", Destination: &prometheusConfig,
				Usage: "`FILE` with the token, TLS and proxy settings for that Prometheus, as for promtool's --http.config.file",
			},
			&cli.StringFlag{
				Name: "notify-url-file", Destination: &config.NotifyURLFile,
				Usage: "`FILE` with one notification URL a line: shoutrrr's, or http(s) for JSON",
			},
			&cli.StringFlag{
				Name: "cluster-name", EnvVars: []string{"CLUSTER_NAME"}, Destination: &config.ClusterName,
				Usage: "the cluster's `NAME` in notifications; without it, the start of kube-system's UID",
			},
			&cli.StringFlag{
				Name: "handshake", Value: "nodedrain", Destination: &handshake,
				Usage: "the Node annotations to answer: nodedrain, or openshift for desiredDrain and lastAppliedDrain",
			},
			&cli.StringFlag{
				Name: "webhook-listen", Destination: &config.WebhookListen,
				Usage: "`ADDRESS` for the admission webhook on evictions; without it, the webhook is off",
			},
			&cli.StringFlag{
				Name: "keep-requests", Value: text.Duration(v1.DefaultKeepRequests), Destination: &keepRequests,
				Usage: "for what `DURATION` a finished request is kept, and so how far back a report reaches",
			},
			&cli.Float64Flag{
				Name: "eviction-rate", Value: 100, Destination: &config.EvictionRate,
				Usage: "most evictions a second, over all nodes",
			},
		},
		New: func(common daemon.Common) (daemon.Service, error) {
			var known bool
			if config.Handshake, known = handshakes[handshake]; !known {
				return nil, fmt.Errorf("--handshake is nodedrain or openshift, not %q", handshake)
			}
			keep, err := v1.Duration(keepRequests).Parse()
			if err != nil {
				return nil, fmt.Errorf("--keep-requests: %w", err)
			}
			config.KeepRequests = keep.Truncate(time.Second)
			prometheus, err := gate.NewClient(prometheusURL, prometheusConfig)
			if err != nil {
				return nil, err
			}
			config.Common, config.Prometheus = common, prometheus
			return coordinator.New(config)
		},
	}, os.Args))
}
