apiVersion: v1
kind: Service
metadata:
  name: ksweep-coordinator
spec:
  selector:
    app.kubernetes.io/name: ksweep
    app.kubernetes.io/component: coordinator
  ports:
    - {name: workers, port: 7411, targetPort: workers}
