# Stands in for OpenShift's SecurityContextConstraints: a pod has to meet restricted-v2, unless its service account may
# use "privileged". Every namespace has the IDs from 1000650000 to 1000659999. The real admission also fills in
# fields that a pod leaves out, so here a missing field passes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: restricted-v2
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: may-not-use-privileged
      expression: >-
        !authorizer.serviceAccount(request.namespace, object.spec.serviceAccountName)
        .group('security.openshift.io').resource('securitycontextconstraints')
        .namespace(request.namespace).name('privileged').check('use').allowed()
  variables:
    - name: pod
      expression: dyn(object).spec
    - name: containers
      expression: variables.pod.containers + variables.pod.?initContainers.orValue([])
    - name: contexts
      expression: "[variables.pod.?securityContext.orValue({})] + variables.containers.map(c, c.?securityContext.orValue({}))"
  validations:
    - expression: >-
        !variables.pod.?hostPID.orValue(false) && !variables.pod.?hostIPC.orValue(false) && !variables.pod.?hostNetwork.orValue(false) &&
        variables.containers.all(c, c.?ports.orValue([]).all(p, !has(p.hostPort))) &&
        variables.pod.?volumes.orValue([]).all(v, !has(v.hostPath)) &&
        variables.contexts.all(c, !c.?privileged.orValue(false) && !c.?allowPrivilegeEscalation.orValue(false))
      message: restricted-v2 allows no privileges and no access to the host
    - expression: >-
        variables.contexts.all(c, ['runAsUser', 'fsGroup'].all(id, !(id in c) || c[id] >= 1000650000 && c[id] <= 1000659999))
      message: restricted-v2 allows only IDs in the namespace's range
    - expression: >-
        variables.contexts.all(c, !has(c.seLinuxOptions) && c.?seccompProfile.?type.orValue('RuntimeDefault') == 'RuntimeDefault' &&
        c.?capabilities.?add.orValue([]).all(name, name == 'NET_BIND_SERVICE'))
      message: restricted-v2 allows no other SELinux context, seccomp profile or capability
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: restricted-v2
spec:
  policyName: restricted-v2
  validationActions: [Deny]
