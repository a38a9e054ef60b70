# A configuration for kubernetes-event-exporter that posts nodedrain's Warnings to a webhook, and logs
# its Events about Nodes and pools. Put in your own endpoint. See docs/guides/alerts.md.
logLevel: warn
logFormat: json
# Events about Nodes are kept here.
namespace: default
# The default of 5 drops what happened while the exporter restarted.
maxEventAgeSeconds: 300

route:
  # Each rule's fields are regular expressions.
  drop:
    # Up to ten Nodes repeat their pool's Warning, for whoever describes one of them.
    - reason: ^RevisionRegressed$
      kind: ^Node$
  match:
    - component: ^nodedrain-(coordinator|agent)$
      receiver: log
    - component: ^nodedrain-(coordinator|agent)$
      type: ^Warning$
      receiver: warnings

receivers:
  - name: log
    stdout: {}
  - name: warnings
    webhook:
      endpoint: https://alerts.example.invalid/nodedrain
      layout:
        # DrainTimedOut is repeated while it lasts. Have the receiver merge what has the same key.
        key: '{{ .InvolvedObject.Name }}/{{ index .Annotations "nodedrain.dev/request" }}/{{ .Reason }}'
        reason: '{{ .Reason }}'
        message: '{{ .Message }}'
        node: '{{ if eq .InvolvedObject.Kind "Node" }}{{ .InvolvedObject.Name }}{{ end }}'
        pool: '{{ index .Annotations "nodedrain.dev/pool" }}'
        domain: '{{ index .Annotations "nodedrain.dev/domain" }}'
        request: '{{ index .Annotations "nodedrain.dev/request" }}'
        podsRemaining: '{{ index .Annotations "nodedrain.dev/pods-remaining" }}'
