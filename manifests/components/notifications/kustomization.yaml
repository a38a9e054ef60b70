# Sends notifications to the URLs in the Secret nodedrain-notifications, which has to exist first: see docs/guides/oncall.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: nodedrain-coordinator
        namespace: nodedrain-system
      spec:
        template:
          spec:
            containers:
              - name: coordinator
                volumeMounts:
                  - name: notifications
                    mountPath: /etc/nodedrain/notifications
                    readOnly: true
            volumes:
              - name: notifications
                secret:
                  secretName: nodedrain-notifications
  - target: {kind: Deployment, name: nodedrain-coordinator}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --notify-url-file=/etc/nodedrain/notifications/urls}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value:
          name: CLUSTER_NAME
          valueFrom:
            secretKeyRef: {name: nodedrain-notifications, key: cluster, optional: true}
