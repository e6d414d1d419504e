apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
images:
  - {name: ksweep, newTag: rocm}
patches:
  - target: {kind: Job, name: ksweep-workers}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --device=hip}
      - {op: add, path: /spec/template/spec/containers/0/resources/limits/amd.com~1gpu, value: 1}
      - op: add
        path: /spec/template/spec/tolerations
        value: [{key: amd.com/gpu, operator: Exists, effect: NoSchedule}]
      # The group that owns /dev/kfd on the nodes, which differs by site: stat -c %g /dev/kfd
      - {op: add, path: /spec/template/spec/securityContext/supplementalGroups, value: [109]}
