# Other controllers act on a Secret's labels and annotations, such as by copying another Secret into it. So the
# coordinator may change only the data.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodedrain-webhook
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [secrets]
        resourceNames: [nodedrain-webhook]
  matchConditions:
    - name: from-the-coordinator
      expression: request.userInfo.username == 'system:serviceaccount:nodedrain-system:nodedrain-coordinator'
  variables:
    - name: new
      expression: dyn(object.metadata)
    - name: old
      expression: dyn(oldObject.metadata)
  validations:
    # The API server rewrites managedFields in every update.
    - expression: >-
        !object.?immutable.orValue(false) && [variables.new, variables.old].all(each, each.all(k, k == 'managedFields' ||
          k in variables.new && k in variables.old && variables.new[k] == variables.old[k]))
      message: the coordinator may change only the data of its Secret
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-webhook
spec:
  policyName: nodedrain-webhook
  validationActions: [Deny]
---
# Without this, the coordinator could point the webhook at any address, have it sent every Secret that is written, or make
# it refuse every write.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodedrain-webhook-configuration
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [validatingwebhookconfigurations]
        resourceNames: [nodedrain-webhook]
  matchConditions:
    - name: from-the-coordinator
      expression: request.userInfo.username == 'system:serviceaccount:nodedrain-system:nodedrain-coordinator'
  variables:
    - name: new
      expression: dyn(object.webhooks[0])
    - name: old
      expression: dyn(oldObject.webhooks[0])
    # Each is compared key by key, so that a field which Kubernetes adds later is covered too.
    - name: levels
      expression: >-
        [[dyn(object.metadata), dyn(oldObject.metadata), dyn(['managedFields', 'generation'])],
         [dyn(variables.new), dyn(variables.old), dyn(['clientConfig'])],
         [dyn(variables.new.clientConfig), dyn(variables.old.clientConfig), dyn(['caBundle', 'service'])],
         [dyn(variables.new.clientConfig.service), dyn(variables.old.clientConfig.service), dyn(['path'])]]
  validations:
    # A level is the new fields, the old fields, and the keys that may differ.
    - expression: >-
        object.?webhooks.orValue([]).size() == 1 && oldObject.webhooks.size() == 1 && has(variables.new.clientConfig.service) &&
        variables.levels.all(level, [level[0], level[1]].all(each, each.all(k, k in level[2] ||
          k in level[0] && k in level[1] && level[0][k] == level[1][k])))
      message: the coordinator may change only the caBundle and the path of its webhook
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodedrain-webhook-configuration
spec:
  policyName: nodedrain-webhook-configuration
  validationActions: [Deny]
