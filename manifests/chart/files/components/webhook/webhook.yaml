# Generated from manifests/components/webhook/webhook.yaml by make generate. DO NOT EDIT.
# The coordinator fills it. It is shipped empty, so that the coordinator needs no right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  name: nodedrain-webhook
  namespace: nodedrain-system
type: Opaque
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: nodedrain-webhook
webhooks:
  - name: evictions.nodedrain.dev
    # The coordinator adds caBundle and service.path.
    clientConfig:
      service:
        name: nodedrain-webhook
        namespace: nodedrain-system
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods/eviction]
        scope: Namespaced
    matchConditions:
      - name: not-from-the-coordinator
        expression: request.userInfo.username != 'system:serviceaccount:nodedrain-system:nodedrain-coordinator'
    # It must never be the reason why a cluster cannot be drained. The coordinator gives up by itself after a second.
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]
