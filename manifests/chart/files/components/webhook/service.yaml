# Generated from manifests/components/webhook/service.yaml by make generate. DO NOT EDIT.
apiVersion: v1
kind: Service
metadata:
  name: nodedrain-webhook
  namespace: nodedrain-system
spec:
  selector:
    app.kubernetes.io/name: nodedrain-coordinator
  ports:
    - name: https
      port: 443
      targetPort: webhook
