apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodedrain-host
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [nodes]
  matchConditions:
    - name: from-an-agent
      expression: request.userInfo.username == 'system:serviceaccount:nodedrain-system:nodedrain-agent'
  variables:
    - name: new
      expression: dyn(object).metadata
    - name: old
      expression: dyn(oldObject).metadata
    - name: own
      expression: "['nodedrain.dev/desired', 'nodedrain.dev/revision']"
    - name: newAnnotations
      expression: variables.new.?annotations.orValue({})
    - name: oldAnnotations
      expression: variables.old.?annotations.orValue({})
    # Who manages which fields of the spec.
    - name: newManagers
      expression: >-
        variables.new.?managedFields.orValue([]).filter(m, 'f:spec' in m.?fieldsV1.orValue({}))
        .map(m, [m.manager, m.operation, m.fieldsV1['f:spec']])
    - name: oldManagers
      expression: >-
        variables.old.?managedFields.orValue([]).filter(m, 'f:spec' in m.?fieldsV1.orValue({}))
        .map(m, [m.manager, m.operation, m.fieldsV1['f:spec']])
  validations:
    - expression: >-
        variables.old.name == request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0] &&
        variables.old.uid == request.userInfo.?extra[?'authentication.kubernetes.io/node-uid'].orValue([''])[0]
      message: an agent may change only its own Node
    - expression: >-
        dyn(object).?spec == dyn(oldObject).?spec &&
        variables.new.all(k, k in ['annotations', 'managedFields'] || k in variables.old && variables.new[k] == variables.old[k]) &&
        variables.old.all(k, k in ['annotations', 'managedFields'] || k in variables.new) &&
        variables.newAnnotations.all(k, k in variables.own || k in variables.oldAnnotations && variables.newAnnotations[k] == variables.oldAnnotations[k]) &&
        variables.oldAnnotations.all(k, k in variables.own || k in variables.newAnnotations)
      message: an agent may change only the annotations nodedrain.dev/desired and nodedrain.dev/revision
    # An agent that came to co-own spec.unschedulable would make an uncordon by apply change nothing.
    - expression: >-
        variables.newManagers.all(m, m in variables.oldManagers) && variables.oldManagers.all(m, m in variables.newManagers)
      message: an agent may not change who manages the Node's spec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-host
spec:
  policyName: nodedrain-host
  validationActions: [Deny]
