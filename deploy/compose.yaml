# A campaign on one host. The profile (cpu, cuda or rocm) chooses the worker. See docs/deploy.md.
name: ksweep

x-service: &service
  image: ksweep:cpu
  pull_policy: never
  init: true  # reaps what killed compilers leave
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *service
  volumes: ["key:/key:ro", "cache:/home/ksweep"]
  depends_on:
    keygen: {condition: service_completed_successfully}

services:
  # A key on the host could not be both private to its owner and readable by the image's user.
  keygen:
    <<: *service
    build: {context: .., dockerfile: deploy/Containerfile}
    entrypoint: [sh, -c, "test -e /key/key || ksweep keygen /key/key"]
    volumes: ["key:/key"]

  coordinator:
    <<: *service
    command:
      - coordinator
      - /campaign/${CAMPAIGN:-gemm.yaml}
      - --listen=tcp://0.0.0.0:7411
      - --key=/key/key
      - --out=/data/results
    environment: {XDG_CACHE_HOME: /data/cache}
    volumes:
      - key:/key:ro
      - data:/data
      - {type: bind, source: "${CAMPAIGN_DIR:-../examples}", target: /campaign, read_only: true}
    depends_on:
      keygen: {condition: service_completed_successfully}

  cpu:
    <<: *worker
    profiles: [cpu]
    command: [worker, "tcp://coordinator:7411", --key=/key/key, --device=cpu]

  cuda:
    <<: *worker
    profiles: [cuda]
    image: ksweep:cuda
    build:
      context: ..
      dockerfile: deploy/Containerfile
      args: {BASE: "${CUDA_BASE:-nvidia/cuda:12.8.1-devel-ubuntu24.04}"}
    command: [worker, "tcp://coordinator:7411", --key=/key/key, --device=cuda]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  rocm:
    <<: *worker
    profiles: [rocm]
    image: ksweep:rocm
    build:
      context: ..
      dockerfile: deploy/Containerfile
      args: {BASE: "${ROCM_BASE:-rocm/dev-ubuntu-24.04:6.4.3}"}
    command: [worker, "tcp://coordinator:7411", --key=/key/key, --device=hip]
    devices: [/dev/kfd, /dev/dri]
    group_add: ["${RENDER_GID:-109}"]  # the host's: stat -c %g /dev/kfd

volumes:
  key:
  data:
  cache:
