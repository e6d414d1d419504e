#!/bin/bash
# slurm.sh DIR: run a real Slurm until killed, with its files in DIR. Needs root.
#
# It has its own network, mount, host-name and process namespaces, so it reaches nothing outside and
# leaves nothing running. The hosts are head, node1 and node2. Each node claims 4 cores and 2 GPUs,
# and jobs in the partition `urgent` pre-empt the others.
set -eu
dir=$1

if [[ $$ -ne 1 ]]; then
    exec setpriv --pdeathsig KILL \
        unshare --net --mount --uts --pid --mount-proc --kill-child "$0" "$dir"
fi

ip link set lo up
# getaddrinfo gives no IPv4 addresses on a host that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
printf '127.0.0.%s\n' '1 localhost' '2 head' '3 node1' '4 node2' >"$dir/hosts"
mount --bind "$dir/hosts" /etc/hosts
hostname head

mkdir "$dir/state" "$dir/node1" "$dir/node2"
mknod "$dir/gpu0" c 1 3
mknod "$dir/gpu1" c 1 5
echo "Name=gpu File=$dir/gpu[0-1]" >"$dir/gres.conf"
cat >"$dir/slurm.conf" <<END
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/%n
SlurmctldPidFile=$dir/head.pid
SlurmdPidFile=$dir/%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=60
MailProg=/bin/true
GresTypes=gpu
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=node1 Port=7001 CPUs=4 Gres=gpu:2
NodeName=node2 Port=7002 CPUs=4 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES GraceTime=3600
PartitionName=urgent Nodes=ALL PriorityTier=2
END
export SLURM_CONF=$dir/slurm.conf

mungekey --create --keyfile="$dir/munge.key"
# --force, since munged objects to a socket under a private folder.
munged --force --key-file="$dir/munge.key" --socket="$dir/munge.sock" --log-file="$dir/munge.log" \
    --pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed"
slurmctld -D -c &
for node in node1 node2; do
    unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" &
done
until [[ $(sinfo --noheader --partition=main --format='%D %t') == '2 idle' ]]; do
    sleep 0.2
done
echo 'the cluster is ready' >&2
wait
