# Use an overlay (cpu, cuda or rocm), which names the image and the device. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - volume.yaml
  - service.yaml
  - coordinator.yaml
  - workers.yaml
  - builders.yaml
  - reader.yaml
configMapGenerator:
  - name: ksweep-campaign
    files: [campaign.yaml]
labels:
  - pairs: {app.kubernetes.io/name: ksweep}
    includeTemplates: true
patches:
  - path: pod.yaml
    target: {kind: Job|Deployment}
