# A drain's series come from the leader and from the node's agent. "max by" makes one alert of them, and
# max_over_time keeps it firing while a standby takes over. The daemons have already waited for the
# timeout, or for an error to last, so those rules have no "for".
groups:
  - name: nodedrain
    rules:
      - alert: NodedrainDrainTimedOut
        expr: |
          max by (node, pool) (max_over_time(nodedrain_drain_degraded{reason="TimedOut"}[2m]))
          unless on (node, pool) max_over_time(nodedrain_drain_not_returned[2m])
        labels:
          severity: warning
        annotations:
          summary: A drain has passed its timeout.
          description: >-
            The drain of node {{ $labels.node }} in pool {{ $labels.pool }} has passed its timeout.
            Run: kubectl nodedrain explain {{ $labels.node }}
          runbook_url: docs/guides/alerts.md#nodedraindraintimedout

      - alert: NodedrainNodeNotReturned
        expr: |
          max by (node, pool) (max_over_time(nodedrain_drain_not_returned[2m]))
        labels:
          severity: warning
        annotations:
          summary: A node has not come back into service.
          description: >-
            Node {{ $labels.node }} has not come back into service, and holds a slot of pool {{ $labels.pool }}.
            Run: kubectl nodedrain explain {{ $labels.node }}
          runbook_url: docs/guides/alerts.md#nodedrainnodenotreturned

      - alert: NodedrainDrainError
        expr: |
          max by (node, pool) (max_over_time(nodedrain_drain_degraded{reason="Error"}[2m]))
        labels:
          severity: warning
        annotations:
          summary: A drain keeps running into an error.
          description: >-
            The drain of node {{ $labels.node }} in pool {{ $labels.pool }} has been failing for over a minute.
            Run: kubectl nodedrain explain {{ $labels.node }}
          runbook_url: docs/guides/alerts.md#nodedraindrainerror

      - alert: NodedrainPoolHalted
        expr: |
          max by (pool) (max_over_time(nodedrain_pool_halted[2m])) == 1
        labels:
          severity: warning
        annotations:
          summary: A failure has halted a pool.
          description: >-
            Pool {{ $labels.pool }} starts no drain until its failure is acknowledged.
            Run: kubectl describe drainpool {{ $labels.pool }}
          runbook_url: docs/guides/alerts.md#nodedrainpoolhalted

      # nodedrain_pool_halted is only for failures, so a regression is one alert. A rollback does not end it, because the
      # pool's spec still names the bad revision.
      - alert: NodedrainRevisionRegressed
        expr: |
          max by (pool, revision) (max_over_time(nodedrain_pool_regressed[2m]))
        labels:
          severity: warning
        annotations:
          summary: An update harms workloads.
          description: >-
            Workloads in pool {{ $labels.pool }} did worse on the nodes that got
            {{ with $labels.revision }}revision {{ . }}{{ else }}a roll's command{{ end }}, so the pool has stopped that roll.
            Run: kubectl describe drainpool {{ $labels.pool }}
          runbook_url: docs/guides/alerts.md#nodedrainrevisionregressed

      # The wait passes over a node whose update ends a moment late.
      - alert: NodedrainNodesOverdue
        expr: |
          max by (pool) (max_over_time(nodedrain_pool_nodes_overdue[2m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Nodes are overdue for an update.
          description: >-
            Pool {{ $labels.pool }} has nodes that were last updated longer ago than its repeatEvery.
            Run: kubectl nodedrain report --by-node
          runbook_url: docs/guides/alerts.md#nodedrainnodesoverdue

      - alert: NodedrainTooManyTriggered
        expr: |
          max by (pool) (max_over_time(nodedrain_pool_too_many_triggered[2m])) == 1
        labels:
          severity: warning
        annotations:
          summary: Too many nodes match a pool's triggers.
          description: >-
            More nodes of pool {{ $labels.pool }} match a trigger than its maxTriggered allows, so none of them starts to drain.
            Run: kubectl nodedrain check --all
          runbook_url: docs/guides/alerts.md#nodedraintoomanytriggered

      # With onTimeout: Fail the timeout is over before a scrape, and with onFailure: Continue nothing halts.
      - alert: NodedrainDrainFailed
        expr: |
          sum by (pool) (increase(nodedrain_drains_finished_total{phase="Failed"}[15m])) > 0
          unless on (pool) max_over_time(nodedrain_pool_halted[15m]) == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A drain gave up, and its pool goes on.
          description: >-
            A drain in pool {{ $labels.pool }} has failed in the last 15 minutes, and the pool goes on with other nodes.
            Run: kubectl get nodedrains -o wide
          runbook_url: docs/guides/alerts.md#nodedraindrainfailed

      # An error that a drain reports has its own alert, which the wait gives time to fire.
      - alert: NodedrainCoordinatorFailing
        expr: |
          max by (loop) (max_over_time(nodedrain_loop_failing[2m])) == 1
          unless on () max_over_time(nodedrain_drain_degraded{reason="Error"}[2m])
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: The coordinator keeps running into an error.
          description: >-
            The leader's {{ $labels.loop }} loop keeps failing, and its log has the error.
            Run: kubectl nodedrain doctor
          runbook_url: docs/guides/alerts.md#nodedraincoordinatorfailing

      - alert: NodedrainNotificationsFailing
        expr: |
          sum by (service) (increase(nodedrain_notifications_total{outcome="Failed"}[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: A notification could not be delivered.
          description: >-
            In the last hour the coordinator could not use a notification {{ if eq $labels.service "file" }}file{{ else }}URL for {{ $labels.service }}{{ end }}.
            The leader's log says why.
            Run: kubectl nodedrain status
          runbook_url: docs/guides/alerts.md#nodedrainnotificationsfailing

      - alert: NodedrainNoLeader
        expr: |
          absent(nodedrain_leader == 1)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No coordinator leads.
          description: >-
            No coordinator has led for 5 minutes, so no drain goes on and no node is uncordoned.
            Run: kubectl nodedrain doctor
          runbook_url: docs/guides/alerts.md#nodedrainnoleader
