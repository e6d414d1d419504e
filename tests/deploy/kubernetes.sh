#!/bin/bash
# Apply each overlay to a real control plane, in a namespace that enforces restricted pod security,
# and check the pods that its controllers make. There is no kubelet, so none of them runs.
# Needs etcd, kube-apiserver, kube-controller-manager, kubectl and openssl on PATH.
set -euo pipefail

# Its own network and processes: it reaches nothing outside, and leaves nothing running.
if [[ $$ -ne 1 ]]; then
    dir=$(mktemp -d)
    trap 'rm -rf "$dir"' EXIT
    unshare --map-root-user --net --pid --mount-proc --kill-child "$0" "$dir"
    exit
fi
manifests=$(cd "$(dirname "$0")/../../deploy/kubernetes" && pwd)
cd "$1"
export HOME=$PWD KUBECONFIG=$PWD/config
ip link set lo up

eventually() {
    for _ in $(seq 240); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.5
    done
    tail -n 5 ./*.log >&2
    echo "gave up waiting for: $*" >&2
    return 1
}

# pods COMPONENT JSONPATH TEXT: whether those pods' fields, each followed by a space, are TEXT.
pods() {
    [[ $(kubectl get pods --selector "app.kubernetes.io/component=$1" \
        --output "jsonpath={range .items[*]}$2{' '}{end}") == "$3" ]]
}

token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >tokens
openssl genrsa -out accounts.key 2048 2>/dev/null
etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 \
    --advertise-client-urls http://127.0.0.1:2379 --listen-peer-urls http://127.0.0.1:2380 \
    >etcd.log 2>&1 &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir certs --token-auth-file tokens \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --service-cluster-ip-range 192.0.2.0/24 --service-account-issuer test \
    --service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
    >apiserver.log 2>&1 &
eventually test -s certs/apiserver.crt
{
    kubectl config set-cluster test --server https://127.0.0.1:6443 \
        --certificate-authority certs/apiserver.crt
    kubectl config set-credentials admin --token "$token"
    kubectl config set-context test --cluster test --user admin
    kubectl config use-context test
} >/dev/null
eventually kubectl get --raw /readyz
kube-controller-manager --kubeconfig config --leader-elect=false --secure-port 0 \
    --controllers job,deployment,replicaset,serviceaccount >controllers.log 2>&1 &

# Arguments: the overlay, and the device and limits that its workers must have.
check() {
    local container='.spec.containers[0]'

    kubectl create namespace "$1"
    kubectl label namespace "$1" pod-security.kubernetes.io/{enforce,warn}=restricted
    kubectl config set-context --current --namespace "$1"
    eventually kubectl get serviceaccount default
    if kubectl run unrestricted --image none --dry-run=server 2>/dev/null; then
        echo 'pod security is not enforced' >&2
        return 1
    fi
    kubectl apply --kustomize "$manifests/$1" --validate=strict --warnings-as-errors
    eventually pods coordinator "{$container.image}" "ksweep:$1 "
    eventually pods worker "{$container.args[3]}" "--device=$2 --device=$2 "
    pods worker "{$container.resources.limits}" "$3 $3 "
    pods builder '{.metadata.name}' ''
    kubectl patch job ksweep-builders --patch '{"spec": {"parallelism": 1}}'
    kubectl scale deployment ksweep-reader --replicas 1
    eventually pods builder "{$container.args[3]}" '--device=none '
    eventually pods reader "{$container.image}" "ksweep:$1 "

    # No kubelet reports how a pod ended, so this does. A terminated coordinator is replaced, and
    # one that refuses its input is not.
    end_coordinator 143
    eventually end_coordinator 2
    eventually has_failed
}

end_coordinator() {
    local pod

    pod=$(kubectl get pods --selector app.kubernetes.io/component=coordinator \
        --field-selector status.phase=Pending --output name)
    [[ $pod ]] && kubectl patch "$pod" --subresource status --type merge --patch "
        status: {phase: Failed, containerStatuses: [{name: ksweep, image: none, imageID: none,
                 ready: false, restartCount: 0, state: {terminated: {exitCode: $1}}}]}"
}

has_failed() {
    [[ $(kubectl get job ksweep-coordinator \
        --output 'jsonpath={.status.conditions[?(@.type=="Failed")].reason}') == PodFailurePolicy ]]
}

check cpu cpu '{"cpu":"8","memory":"16Gi"}'
check cuda cuda '{"cpu":"8","memory":"16Gi","nvidia.com/gpu":"1"}'
check rocm hip '{"amd.com/gpu":"1","cpu":"8","memory":"16Gi"}'
echo 'the manifests are accepted'
