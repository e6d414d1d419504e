# A pod in which to run `ksweep report` once the coordinator is gone. Scale it to 1 for that.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ksweep-reader
spec:
  replicas: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: ksweep
      app.kubernetes.io/component: reader
  template:
    metadata:
      labels: {app.kubernetes.io/component: reader}
    spec:
      containers:
        - name: ksweep
          command: [sleep, infinity]
          resources:
            requests: {cpu: 100m, memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data, readOnly: true}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: ksweep-data}
