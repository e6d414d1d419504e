apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
images:
  - {name: ksweep, newTag: cpu}
patches:
  - target: {kind: Job, name: ksweep-workers}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --device=cpu}
