# For "promtool test rules". Each case asks for every alert that fires, so a stray one fails it too.
# A sample stands for 30 s.
rule_files: [../../../manifests/components/monitoring/rules.yaml]
evaluation_interval: 30s

tests:
  - name: a day of waiting, a pause and a slow change of leader alert nobody
    interval: 30s
    input_series:
      - {series: 'nodedrain_leader{pod="a"}', values: 1x20 stale}
      - {series: 'nodedrain_leader{pod="b"}', values: 0x26 1x40}
      - {series: 'nodedrain_queue_oldest_age_seconds{pool="web",pod="a"}', values: 86400+30x20 stale}
      - {series: 'nodedrain_drain_pods_remaining{node="n1",pool="web",reason="WaitsForBudget",pod="a"}', values: 3x20 stale}
      - {series: 'nodedrain_drains_blocked{pool="web",reason="BudgetNeverAllows",pod="a"}', values: 1x20 stale}
      - {series: 'nodedrain_pool_paused{pool="web",pod="a"}', values: 1x20 stale}
      - {series: 'nodedrain_pool_halted{pool="web",pod="a"}', values: 0x20 stale}
      - {series: 'nodedrain_loop_failing{loop="node",pod="a"}', values: 0x20 stale}
    promql_expr_test:
      - {eval_time: 30m, expr: &ever 'max_over_time(ALERTS{alertstate="firing"}[1h])', exp_samples: []}

  - name: the leader and the agent raise one alert for a timeout, which ends with it
    interval: 30s
    input_series:
      - &leader {series: 'nodedrain_leader{pod="a"}', values: 1x60}
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="TimedOut",pod="a"}', values: _x10 1x10 stale}
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="TimedOut",pod="agent"}', values: _x10 1x10 stale}
    promql_expr_test:
      - {eval_time: 4m30s, expr: &firing 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 5m
        expr: *firing
        exp_samples:
          - &timedOut {value: 1, labels: 'ALERTS{alertstate="firing",severity="warning",alertname="NodedrainDrainTimedOut",node="n1",pool="web"}'}
      - {eval_time: 13m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 5m
        alertname: NodedrainDrainTimedOut
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, pool: web}
            exp_annotations:
              summary: A drain has passed its timeout.
              description: "The drain of node n1 in pool web has passed its timeout. Run: kubectl nodedrain explain n1"
              runbook_url: docs/guides/alerts.md#nodedraindraintimedout

  - name: with no coordinator the agent raises the timeout, and after five minutes the leader is missed
    interval: 30s
    input_series:
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="TimedOut",pod="agent"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 4m30s, expr: *firing, exp_samples: [*timedOut]}
      - eval_time: 5m
        expr: *firing
        exp_samples:
          - *timedOut
          - &noLeader {value: 1, labels: 'ALERTS{alertstate="firing",severity="warning",alertname="NodedrainNoLeader"}'}

  - name: two standbys are no leader
    interval: 30s
    input_series:
      - {series: 'nodedrain_leader{pod="a"}', values: 0x20}
      - {series: 'nodedrain_leader{pod="b"}', values: 0x20}
    promql_expr_test:
      - {eval_time: 5m, expr: *firing, exp_samples: [*noLeader]}

  - name: alerts fire without a break through a change of leader that no agent covers
    interval: 30s
    input_series:
      - {series: 'nodedrain_leader{pod="a"}', values: 1x9 stale}
      - {series: 'nodedrain_leader{pod="b"}', values: 0x12 1x20}
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="TimedOut",pod="a"}', values: 1x9 stale}
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="TimedOut",pod="b"}', values: _x13 1x20}
      - {series: 'nodedrain_pool_halted{pool="db",pod="a"}', values: 1x9 stale}
      - {series: 'nodedrain_pool_halted{pool="db",pod="b"}', values: _x13 1x20}
    promql_expr_test:
      - eval_time: 10m
        expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        exp_samples:
          - {value: 21, labels: '{alertstate="firing",severity="warning",alertname="NodedrainDrainTimedOut",node="n1",pool="web"}'}
          - {value: 21, labels: '{alertstate="firing",severity="warning",alertname="NodedrainPoolHalted",pool="db"}'}

  - name: a node that does not return is not also a timeout, and hides no other node's
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="TimedOut",pod="a"}', values: 1x10 stale}
      - {series: 'nodedrain_drain_degraded{node="n2",pool="web",reason="TimedOut",pod="a"}', values: 1x10 stale}
      - {series: 'nodedrain_drain_not_returned{node="n2",pool="web",pod="a"}', values: 1x10 stale}
    promql_expr_test:
      - eval_time: 20m
        expr: *ever
        exp_samples:
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainDrainTimedOut",node="n1",pool="web"}'}
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainNodeNotReturned",node="n2",pool="web"}'}

  - name: a drain's error is one alert, although a loop fails with it
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_loop_failing{loop="node",pod="a"}', values: 1x20 0x20}
      - {series: 'nodedrain_drain_degraded{node="n1",pool="web",reason="Error",pod="a"}', values: _ 1x19 stale}
    promql_expr_test:
      - eval_time: 20m
        expr: *ever
        exp_samples:
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainDrainError",node="n1",pool="web"}'}

  - name: an error that no drain can show is the coordinator's, if it lasts
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_loop_failing{loop="request",pod="a"}', values: 1x20}
      - {series: 'nodedrain_loop_failing{loop="pools",pod="a"}', values: 1 0x20}
    promql_expr_test:
      - eval_time: 10m
        expr: *ever
        exp_samples:
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainCoordinatorFailing",loop="request"}'}

  - name: only a receiver that fails is an alert
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_notifications_total{service="slack",outcome="Failed",pod="a"}', values: 0x3 1x17}
      - {series: 'nodedrain_notifications_total{service="https",outcome="Failed",pod="a"}', values: 0x20}
      - {series: 'nodedrain_notifications_total{service="https",outcome="Sent",pod="a"}', values: 0+1x20}
    promql_expr_test:
      - eval_time: 10m
        expr: *ever
        exp_samples:
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainNotificationsFailing",service="slack"}'}

  - name: a halt ends when it is acknowledged
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_pool_halted{pool="web",pod="a"}', values: 1x10 0x10}
    promql_expr_test:
      - eval_time: 0m
        expr: *firing
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertstate="firing",severity="warning",alertname="NodedrainPoolHalted",pool="web"}'}
      - {eval_time: 8m, expr: *firing, exp_samples: []}

  - name: a failure is one alert, whether or not it halts its pool, and even if that is soon acknowledged
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_drains_finished_total{pool="web",phase="Failed",pod="a"}', values: 0x3 1x56}
      - {series: 'nodedrain_pool_halted{pool="web",pod="a"}', values: 0x60}
      - {series: 'nodedrain_drains_finished_total{pool="db",phase="Failed",pod="a"}', values: 0x3 1x56}
      - {series: 'nodedrain_pool_halted{pool="db",pod="a"}', values: 0x4 1 0x54}
      - {series: 'nodedrain_drains_finished_total{pool="ci",phase="Cancelled",pod="a"}', values: 0+1x60}
    promql_expr_test:
      - eval_time: 30m
        expr: *ever
        exp_samples:
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainDrainFailed",pool="web"}'}
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainPoolHalted",pool="db"}'}
      - {eval_time: 18m, expr: *firing, exp_samples: []}

  - name: a storm of signals alerts once, and one sick node does not
    interval: 30s
    input_series:
      - {series: 'nodedrain_leader{pod="a"}', values: 1x40}
      - {series: 'nodedrain_pool_nodes_triggered{pool="web",pod="a"}', values: 1x9 7x9 1x20}
      - {series: 'nodedrain_pool_too_many_triggered{pool="web",pod="a"}', values: 0x9 1x9 0x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 4m, exp_samples: []}
      - expr: ALERTS
        eval_time: 6m
        exp_samples: [{labels: 'ALERTS{alertname="NodedrainTooManyTriggered",alertstate="firing",pool="web",severity="warning"}', value: 1}]
      - {expr: ALERTS, eval_time: 13m, exp_samples: []}

  - name: a bake of a week, and then a step's pause, alert nobody
    interval: 30s
    input_series:
      - *leader
      - {series: 'nodedrain_drains{pool="web",phase="Draining",reason="Baking",pod="a"}', values: 1x30 stale}
      - {series: 'nodedrain_drain_start_time_seconds{node="n2",pool="web",pod="a"}', values: -604800x30 stale}
      - {series: 'nodedrain_drains{pool="web",phase="Queued",reason="WaitingForStep",pod="a"}', values: 7x30 stale}
      - {series: 'nodedrain_drains{pool="web",phase="Queued",reason="StepPaused",pod="a"}', values: _x31 8x29}
      - {series: 'nodedrain_queue_oldest_age_seconds{pool="web",pod="a"}', values: 604800+30x60}
      - {series: 'nodedrain_pool_halted{pool="web",pod="a"}', values: 0x60}
    promql_expr_test:
      - {eval_time: 30m, expr: *ever, exp_samples: []}

  - name: a regression is one alert through a rollback and a change of leader, and ends with the revision
    interval: 30s
    input_series:
      - {series: 'nodedrain_leader{pod="a"}', values: 1x9 stale}
      - {series: 'nodedrain_leader{pod="b"}', values: 0x12 1x40}
      - {series: 'nodedrain_pool_halted{pool="web",pod="a"}', values: 0x9 stale}
      - {series: 'nodedrain_pool_regressed{pool="web",revision="v2",phase="RolledBack",pod="a"}', values: 1x9 stale}
      - {series: 'nodedrain_pool_regressed{pool="web",revision="v2",phase="RolledBack",pod="b"}', values: _x13 1x7 stale}
      - {series: 'nodedrain_pool_regressed{pool="db",phase="Regressed",pod="b"}', values: _x20 1 stale}
    promql_expr_test:
      - eval_time: 10m
        expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        exp_samples:
          - {value: 21, labels: '{alertstate="firing",severity="warning",alertname="NodedrainRevisionRegressed",pool="web",revision="v2"}'}
          - {value: 1, labels: '{alertstate="firing",severity="warning",alertname="NodedrainRevisionRegressed",pool="db"}'}
      - {eval_time: 13m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 10m
        alertname: NodedrainRevisionRegressed
        exp_alerts:
          - exp_labels: {severity: warning, pool: web, revision: v2}
            exp_annotations:
              summary: An update harms workloads.
              description: >-
                Workloads in pool web did worse on the nodes that got revision v2, so the pool has stopped that roll.
                Run: kubectl describe drainpool web
              runbook_url: docs/guides/alerts.md#nodedrainrevisionregressed
          - exp_labels: {severity: warning, pool: db}
            exp_annotations:
              summary: An update harms workloads.
              description: >-
                Workloads in pool db did worse on the nodes that got a roll's command, so the pool has stopped that roll.
                Run: kubectl describe drainpool db
              runbook_url: docs/guides/alerts.md#nodedrainrevisionregressed

  - name: overdue nodes are one alert through a change of leader, and a node that is a moment late is none
    interval: 30s
    input_series:
      - {series: 'nodedrain_leader{pod="a"}', values: 1x9 stale}
      - {series: 'nodedrain_leader{pod="b"}', values: 0x12 1x40}
      - {series: 'nodedrain_pool_nodes_overdue{pool="web",pod="a"}', values: 3x9 stale}
      - {series: 'nodedrain_pool_nodes_overdue{pool="web",pod="b"}', values: _x13 1x7 0x20}
      - {series: 'nodedrain_pool_nodes_overdue{pool="db",pod="a"}', values: 0 1 1 0x6 stale}
    promql_expr_test:
      - eval_time: 10m
        expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        exp_samples:
          - {value: 11, labels: '{alertstate="firing",severity="warning",alertname="NodedrainNodesOverdue",pool="web"}'}
      - {eval_time: 13m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 10m
        alertname: NodedrainNodesOverdue
        exp_alerts:
          - exp_labels: {severity: warning, pool: web}
            exp_annotations:
              summary: Nodes are overdue for an update.
              description: >-
                Pool web has nodes that were last updated longer ago than its repeatEvery.
                Run: kubectl nodedrain report --by-node
              runbook_url: docs/guides/alerts.md#nodedrainnodesoverdue
