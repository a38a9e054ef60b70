# Generated from manifests/user-policy.yaml by make generate. DO NOT EDIT.
# Lets a user record no name but their own as who requested, paused or cancelled something.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodedrain-users
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [nodedrain.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [drainpools, drainrequests, nodedrains]
  variables:
    - name: new
      expression: dyn(object).metadata.?annotations.orValue({})
    - name: old
      expression: "oldObject == null ? {} : dyn(oldObject).metadata.?annotations.orValue({})"
    - name: written
      expression: >-
        ['nodedrain.dev/requested-by', 'nodedrain.dev/paused-by', 'nodedrain.dev/cancelled-by'].filter(key,
        key in variables.new && (!(key in variables.old) || variables.old[key] != variables.new[key]))
  validations:
    # The coordinator copies the name of whoever set a pool's revision to that revision's requests.
    - expression: >-
        variables.written.all(key, variables.new[key] == request.userInfo.username) ||
        request.userInfo.username.matches('^system:serviceaccount:[^:]+:nodedrain-coordinator$') &&
        authorizer.group('nodedrain.dev').resource('drainrequests').subresource('status').check('update').allowed()
      messageExpression: >-
        'the annotation ' + variables.written.join(' and ') + ' may hold only your own name, ' + request.userInfo.username + '; correct it, or leave it out'
    - expression: >-
        request.operation == 'CREATE' || request.resource.resource != 'drainrequests' || !('nodedrain.dev/requested-by' in variables.written)
      message: nodedrain.dev/requested-by can be set only when the request is created
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-users
spec:
  policyName: nodedrain-users
  validationActions: [Deny]
