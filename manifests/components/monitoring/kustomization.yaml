# Has the Prometheus Operator scrape both daemons, and load the alerts: see docs/guides/alerts.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - podmonitor.yaml
  - prometheusrule.yaml
