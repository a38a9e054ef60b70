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
