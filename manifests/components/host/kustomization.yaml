# Lets each agent update and reboot its own host. It makes the agent root there: see docs/guides/hosts.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - rbac.yaml
  - policy.yaml
  - openshift.yaml

patches:
  - patch: |-
      apiVersion: v1
      kind: Namespace
      metadata:
        name: nodedrain-system
        labels:
          pod-security.kubernetes.io/enforce: privileged
  - path: agent.yaml
  - target: {kind: DaemonSet, name: nodedrain-agent}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --host-root=/host}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --reboot-command=/bin/systemctl reboot}
