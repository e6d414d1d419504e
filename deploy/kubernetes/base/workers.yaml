# With no `completions`, the Job starts no more pods once one has heard that the campaign is over.
apiVersion: batch/v1
kind: Job
metadata:
  name: ksweep-workers
spec:
  parallelism: 2
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  backoffLimit: 20
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      restartPolicy: Never
      containers:
        - name: ksweep
          args:
            - worker
            - tcp://ksweep-coordinator:7411
            - --key=/key/key
          resources:
            # The CPU limit sets the number of compilers.
            limits: {cpu: "8", memory: 16Gi}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: ksweep-key, defaultMode: 0440}
