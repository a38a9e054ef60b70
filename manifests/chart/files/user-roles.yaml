# Generated from manifests/user-roles.yaml by make generate. DO NOT EDIT.
# Roles for people. Each is complete in itself, and nothing binds them. None is aggregated into a built-in role:
# the viewer reads every namespace, and the other two can have any pod removed.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-viewer
rules:
  - apiGroups: [nodedrain.dev]
    resources: [drainpools, drainrequests, nodedrains]
    verbs: [get, list, watch]
  # Whether a coordinator is at work, in whichever namespace.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodedrain-coordinator]
    verbs: [get, list]
  # What check and explain read.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [namespaces, persistentvolumes, pods, replicationcontrollers, resourcequotas, services]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-requester
rules:
  - apiGroups: [nodedrain.dev]
    resources: [drainrequests]
    verbs: [create, update, patch, delete]
  # Cancelling or releasing one node.
  - apiGroups: [nodedrain.dev]
    resources: [nodedrains]
    verbs: [patch]
  # uncordon, and the annotation nodedrain.dev/desired. As for kubectl uncordon, it covers labels and taints too.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]

  # The rest is nodedrain-viewer.
  - apiGroups: [nodedrain.dev]
    resources: [drainpools, drainrequests, nodedrains]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodedrain-coordinator]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [namespaces, persistentvolumes, pods, replicationcontrollers, resourcequotas, services]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodedrain-pool-editor
rules:
  - apiGroups: [nodedrain.dev]
    resources: [drainpools]
    verbs: [create, update, patch, delete]
  # resume acknowledges failed requests, and deletes the drains that keep nodes out of a roll.
  - apiGroups: [nodedrain.dev]
    resources: [drainrequests]
    verbs: [patch]
  - apiGroups: [nodedrain.dev]
    resources: [nodedrains]
    verbs: [delete]

  # The rest is nodedrain-viewer.
  - apiGroups: [nodedrain.dev]
    resources: [drainpools, drainrequests, nodedrains]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodedrain-coordinator]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [namespaces, persistentvolumes, pods, replicationcontrollers, resourcequotas, services]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
