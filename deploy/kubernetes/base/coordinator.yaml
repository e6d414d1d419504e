apiVersion: batch/v1
kind: Job
metadata:
  name: ksweep-coordinator
spec:
  # A pod that is evicted or killed is replaced, and resumes. One that ends by itself would only
  # end the same way again.
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      - action: FailJob
        onExitCodes: {operator: In, values: [1, 2]}
  template:
    metadata:
      labels: {app.kubernetes.io/component: coordinator}
    spec:
      restartPolicy: Never
      containers:
        - name: ksweep
          args:
            - coordinator
            - /campaign/campaign.yaml
            - --listen=tcp://0.0.0.0:7411
            - --key=/key/key
            - --out=/data/results
          env:
            - {name: XDG_CACHE_HOME, value: /data/cache}  # artifacts outlive the pod
          ports:
            - {name: workers, containerPort: 7411}
          resources:
            requests: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
            - {name: campaign, mountPath: /campaign, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: key
          secret: {secretName: ksweep-key, defaultMode: 0440}
        - name: campaign
          configMap: {name: ksweep-campaign}
        - name: data
          persistentVolumeClaim: {claimName: ksweep-data}
