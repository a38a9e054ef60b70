# Generated from manifests/surge-policy.yaml by make generate. DO NOT EDIT.
# RBAC cannot limit a patch to some fields, so without this the coordinator could change any pod's image. It leaves
# the coordinator what a surge needs: to move a pod between its ReplicaSet and that one's owner, and to note that.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodedrain-surge
spec:
  failurePolicy: Fail
  matchConstraints:
    # No subresources: RBAC lets the coordinator update none, and each kubelet's status write would be evaluated.
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [pods]
  matchConditions:
    - name: from-the-coordinator
      expression: request.userInfo.username == 'system:serviceaccount:nodedrain-system:nodedrain-coordinator'
  variables:
    # The kinds that own ReplicaSets, and that a surged pod is handed to.
    - name: workloads
      expression: "['apps/v1 Deployment']"
    # dyn: metadata is compared key by key, so that a field which Kubernetes adds later is covered too.
    - name: new
      expression: dyn(object.metadata)
    - name: old
      expression: dyn(oldObject.metadata)
    - name: newAnnotations
      expression: object.metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: oldObject.metadata.?annotations.orValue({})
    - name: newOwners
      expression: object.metadata.?ownerReferences.orValue([])
    - name: oldOwners
      expression: oldObject.metadata.?ownerReferences.orValue([])
    # Each has the kind of the pod's controller, or is empty.
    - name: to
      expression: variables.newOwners.filter(o, o.?controller.orValue(false)).map(o, o.apiVersion + ' ' + o.kind)
    - name: from
      expression: variables.oldOwners.filter(o, o.?controller.orValue(false)).map(o, o.apiVersion + ' ' + o.kind)
  validations:
    - expression: object.spec == oldObject.spec
      message: the coordinator may not change a pod's spec
    # The API server rewrites managedFields in every update.
    - expression: >-
        [variables.new, variables.old].all(each, each.all(k, k in ['annotations', 'ownerReferences', 'managedFields'] ||
          k in variables.new && k in variables.old && variables.new[k] == variables.old[k]))
      message: the coordinator may not change a pod's labels, finalizers or other metadata
    # A surge keeps Karpenter from buying room for both the pod and its replacement.
    - expression: >-
        [variables.newAnnotations, variables.oldAnnotations].all(each, each.all(k, k == 'nodedrain.dev/surge' ||
          k == 'karpenter.sh/do-not-disrupt' && variables.newOwners != variables.oldOwners ||
          k in variables.newAnnotations && k in variables.oldAnnotations && variables.newAnnotations[k] == variables.oldAnnotations[k]))
      message: the coordinator may change no annotation of a pod but nodedrain.dev/surge
    - expression: >-
        variables.newOwners.filter(o, !o.?controller.orValue(false)) == variables.oldOwners.filter(o, !o.?controller.orValue(false))
      message: the coordinator may change no owner of a pod but its controller
    - expression: >-
        variables.newOwners == variables.oldOwners ||
        variables.from == ['apps/v1 ReplicaSet'] && variables.to.exists(kind, kind in variables.workloads) ||
        variables.to == ['apps/v1 ReplicaSet'] && variables.from.exists(kind, kind in variables.workloads)
      message: the coordinator may move a pod only between a ReplicaSet and a workload that owns ReplicaSets
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-surge
spec:
  policyName: nodedrain-surge
  validationActions: [Deny]
