# Merged into every pod. It meets the "restricted" Pod Security Standard.
apiVersion: batch/v1
kind: Job
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      shareProcessNamespace: true  # the pause container then reaps what killed compilers leave
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: ksweep
          image: ksweep
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: home, mountPath: /home/ksweep}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: home, emptyDir: {}}
