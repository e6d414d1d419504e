#!/bin/bash
# image.sh [ROOT]: build the CPU image with no daemon and no registry, and run a campaign in it.
# Needs root, buildah and debootstrap. ROOT is a Debian tree for the base; by default one is made.
set -euo pipefail
cd "$(dirname "$0")/../.."
dir=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf --one-file-system "$dir"' EXIT
export BUILDAH_ISOLATION=chroot

buildah() {
    command buildah --root "$dir/storage" --runroot "$dir/run" --storage-driver vfs "$@"
}

root=${1:-$dir/root}
[[ $# -gt 0 ]] || debootstrap --variant=minbase bookworm "$root"
base=$(buildah from scratch)
buildah add --quiet "$base" "$root" /
buildah commit --quiet --rm "$base" base
buildah build --pull-never --file deploy/Containerfile --build-arg BASE=base --tag ksweep .
container=$(buildah from --pull-never ksweep)

# The key and the volume are as Kubernetes gives them to a pod with an fsGroup.
install -d -m 2770 -g 10001 "$dir/data"
install -d -m 755 "$dir/key"
inside() {
    buildah run --volume "$dir/data:/data" --volume "$dir/key:/key:ro" \
        --volume "$PWD/tests/cli/families:/campaign:ro" "$container" -- "$@"
}
[[ $(inside id -u) == 10001 ]]
inside ksweep keygen /data/key
install -m 440 -g 10001 "$dir/data/key" "$dir/key/key"

inside ksweep worker /data/results --key /key/key --device none --wait 1m &
builder=$!
inside ksweep worker /data/results --key /key/key --device cpu --jobs 0 --wait 1m &
worker=$!
inside ksweep coordinator /campaign/accumulate.yaml --listen tcp://127.0.0.1:0 --key /key/key \
    --out /data/results --time-limit 5m | tee "$dir/report"
wait "$builder"
wait "$worker"
grep -q '12 results in 3 rankings: 6 ok, 6 wrong' "$dir/report"

# The built-in families are C++, and need more of the image.
printf '%s\n' 'family: gemm' 'dtype: bf16' 'layout: rcr' 'shapes: [{m: 64, n: 64, k: 64}]' >"$dir/data/gemm.yaml"
inside ksweep run gemm.yaml --time-limit 30s | tee "$dir/report"
grep -qE '(Winner|Best so far): gemm' "$dir/report"
echo 'the CPU image works'
