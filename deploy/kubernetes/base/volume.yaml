apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ksweep-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
