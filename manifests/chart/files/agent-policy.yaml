# Generated from manifests/agent-policy.yaml by make generate. DO NOT EDIT.
# Confines each agent to its own node. The API server takes the node from the pod that the token is
# bound to, so an agent cannot claim another.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodedrain-agent
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [nodedrain.dev]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [nodedrains/status]
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [events]
  matchConditions:
    - name: from-an-agent
      expression: request.userInfo.username == 'system:serviceaccount:nodedrain-system:nodedrain-agent'
  variables:
    - name: nodeName
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]
    - name: nodeUID
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-uid'].orValue([''])[0]
    - name: isEvent
      expression: request.resource.resource == 'events'
    # dyn: the two resources share no fields, and a status is compared key by key.
    - name: new
      expression: dyn(object)
    - name: old
      expression: dyn(oldObject)
  validations:
    - expression: variables.nodeName != '' && variables.nodeUID != ''
      message: an agent's token must be bound to a pod on a node
    - expression: >-
        variables.isEvent ||
        variables.old.spec.nodeName == variables.nodeName && variables.old.spec.nodeUID == variables.nodeUID
      message: an agent may report only on its own node's drain
    - expression: >-
        variables.isEvent ||
        has(variables.old.status) && has(variables.new.status) &&
        variables.new.status.all(k, k == 'report' || k in variables.old.status && variables.new.status[k] == variables.old.status[k]) &&
        variables.old.status.all(k, k == 'report' || k in variables.new.status)
      message: an agent may change only status.report
    - expression: >-
        !variables.isEvent ||
        variables.new.involvedObject.?kind.orValue('') == 'Node' &&
        variables.new.involvedObject.?name.orValue('') == variables.nodeName &&
        variables.new.involvedObject.?uid.orValue('') == variables.nodeUID &&
        !has(variables.new.related)
      message: an agent may write Events only about its own node
    - expression: >-
        !variables.isEvent ||
        variables.new.?reason.orValue('') in ['DrainBlocked', 'DrainProgressing', 'DrainTimedOut']
      message: an agent may write only the Events DrainBlocked, DrainProgressing and DrainTimedOut
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-agent
spec:
  policyName: nodedrain-agent
  validationActions: [Deny]
