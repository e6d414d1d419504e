# Pods without a GPU that compile for the workers. There are none until `parallelism` is raised.
apiVersion: batch/v1
kind: Job
metadata:
  name: ksweep-builders
spec:
  parallelism: 0
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  backoffLimit: 20
  template:
    metadata:
      labels: {app.kubernetes.io/component: builder}
    spec:
      restartPolicy: Never
      containers:
        - name: ksweep
          args:
            - worker
            - tcp://ksweep-coordinator:7411
            - --key=/key/key
            - --device=none
          resources:
            # The CPU limit sets the number of compilers.
            limits: {cpu: "16", memory: 32Gi}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: ksweep-key, defaultMode: 0440}
