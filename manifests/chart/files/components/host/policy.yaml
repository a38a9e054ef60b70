# Generated from manifests/components/host/policy.yaml by make generate. DO NOT EDIT.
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
    # Who manages which fields, at each level that leads to the annotations. ignored are the keys that lead
    # there, and the two annotations.
    - name: newManagers
      expression: >-
        variables.new.?managedFields.orValue([]).map(m, {
          'who': dyn([m.?manager.orValue(''), m.operation, m.?subresource.orValue('')]),
          'fields': dyn(m.fieldsV1),
          'metadata': dyn(m.fieldsV1[?'f:metadata'].orValue({})),
          'annotations': dyn(m.fieldsV1[?'f:metadata'][?'f:annotations'].orValue({}))
        })
    - name: oldManagers
      expression: >-
        variables.old.?managedFields.orValue([]).map(m, {
          'who': dyn([m.?manager.orValue(''), m.operation, m.?subresource.orValue('')]),
          'fields': dyn(m.fieldsV1),
          'metadata': dyn(m.fieldsV1[?'f:metadata'].orValue({})),
          'annotations': dyn(m.fieldsV1[?'f:metadata'][?'f:annotations'].orValue({}))
        })
    - name: ignored
      expression: "['.', 'f:metadata', 'f:annotations'] + variables.own.map(k, 'f:' + k)"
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
        [[variables.newManagers, variables.oldManagers], [variables.oldManagers, variables.newManagers]].all(pair,
          pair[0].all(m, ['fields', 'metadata', 'annotations'].all(level, m[level].all(k, k in variables.ignored ||
            pair[1].exists(other, other.who == m.who && k in other[level] && other[level][k] == m[level][k])))))
      message: an agent may not change who manages the Node's other fields
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-host
spec:
  policyName: nodedrain-host
  validationActions: [Deny]
