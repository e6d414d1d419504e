#!/bin/bash
#SBATCH --job-name=ksweep
#SBATCH --requeue
#SBATCH --no-kill
#SBATCH --open-mode=append

# A campaign as a Slurm job, with a worker in each of the job's tasks. See docs/deploy.md.
# Slurm runs a copy of this file, so it must need no other.
set -u

usage() {
    cat >&2 <<'END'
usage: sbatch [OPTIONS] ksweep.sbatch lead FILE DIR [COORDINATOR FLAGS] [-- WORKER FLAGS]
       sbatch [OPTIONS] ksweep.sbatch join DIR [WORKER FLAGS]
END
    exit 2
}

say() {
    printf 'ksweep.sbatch: %s\n' "$*" >&2
}

# Jobs may start together. A link appears whole, and only the first job's does.
make_key() {
    local draft=$key.$SLURM_JOB_ID

    [[ -e $key ]] && return
    mkdir -p -- "$(dirname -- "$key")" && rm -f -- "$draft" && "$ksweep" keygen "$draft" || return
    ln -- "$draft" "$key" || [[ -e $key ]]
    local status=$?
    rm -f -- "$draft"
    return "$status"
}

# Runs in each task, alone: it can use nothing else in this file. The user's flags come last and win.
work() {
    local ksweep=$1 out=$2 key=$3 device=cpu tasks gpus
    shift 3

    # The device is always named. Otherwise a job without GPUs could take those of other jobs, and a
    # node with a broken driver would add its CPU to the campaign.
    [[ ${SLURM_STEP_GPUS-} ]] && device=gpu
    # Slurm puts one list in both ROCR_ and CUDA_VISIBLE_DEVICES, and HIP would apply the second to
    # what the first has left. HIP_VISIBLE_DEVICES replaces the second, and NVIDIA ignores it.
    if [[ ${ROCR_VISIBLE_DEVICES-} &&
        ${HIP_VISIBLE_DEVICES:-$ROCR_VISIBLE_DEVICES} == "$ROCR_VISIBLE_DEVICES" ]]; then
        IFS=, read -ra gpus <<<"$ROCR_VISIBLE_DEVICES"
        HIP_VISIBLE_DEVICES=$(seq -s, 0 $((${#gpus[@]} - 1)))
        export HIP_VISIBLE_DEVICES
    fi
    export CUDA_DEVICE_ORDER=PCI_BUS_ID # the order in which Slurm counts them
    # Where Slurm does not bind tasks to cores, the worker would count all of the node's.
    IFS=, read -ra tasks <<<"${SLURM_GTIDS:-0}"
    local cores=$((SLURM_CPUS_ON_NODE / ${#tasks[@]}))
    exec "$ksweep" worker "$out" --key "$key" --device "$device" --jobs $((cores ? cores : 1)) \
        --name "$SLURMD_NODENAME:$SLURM_JOB_ID.$SLURM_PROCID" "$@"
}

# Replaces the shell. One worker's end does not end the others.
run_workers() {
    exec srun --mpi=none --export=ALL --label --no-kill --kill-on-bad-exit=0 --wait=0 \
        ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
        bash -c "$(declare -f work); work \"\$@\"" work "$ksweep" "$out" "$key" "$@"
}

# One of squeue's fields. The id of an array's last job also selects the rest of the array.
job_field() {
    squeue --noheader --jobs="$SLURM_JOB_ID" --Format="JobID:32,$1:32" |
        awk -v id="$SLURM_JOB_ID" '$1 == id { print $2 }'
}

# Prints the seconds that the campaign may take, or nothing if the job has no limit.
campaign_seconds() {
    local text left margin

    text=$(job_field TimeLeft)
    if [[ ! $text =~ ^((([0-9]+)-)?([0-9]+):)?([0-9]+):([0-9]+)$ ]]; then
        [[ $text == UNLIMITED ]] || say "cannot tell when the job ends, so there is no time limit"
        return
    fi
    local part=("${BASH_REMATCH[@]:3}")
    left=$((((10#0${part[0]} * 24 + 10#0${part[1]}) * 60 + 10#${part[2]}) * 60 + 10#${part[3]}))
    margin=${KSWEEP_MARGIN:-$((left < 600 ? 30 : left > 6000 ? 300 : left / 20))}
    echo $((left > 10#$margin ? left - 10#$margin : 1))
}

write_report() {
    local format=$1 path=$out/$2

    "$ksweep" report "$out" --format "$format" >"$path.part" && mv -- "$path.part" "$path" && return
    rm -f -- "$path.part"
    return 1
}

# Waits for the coordinator and returns its status. A job whose workers have all failed stops it
# rather than hold idle nodes. Pre-emption also ends the workers first, but then the job must last
# until Slurm requeues it.
supervise() {
    local coordinator=$1 workers=$2 has_failed=''

    trap 'kill -TERM "$coordinator" 2>/dev/null' TERM
    while kill -0 "$coordinator" 2>/dev/null; do
        if [[ $workers ]] && ! kill -0 "$workers" 2>/dev/null; then
            if ! wait "$workers" && [[ $(job_field State) == RUNNING &&
                $(job_field PreemptTime) != [0-9]* ]]; then
                has_failed=yes
                kill -TERM "$coordinator" 2>/dev/null
            fi
            workers=''
        fi
        sleep 0.5 &
        wait $!
    done
    trap - TERM
    wait "$coordinator"
    local status=$?
    if [[ $has_failed && $status -eq 143 ]]; then
        say "this job has no workers left; submit it again to go on"
        return 1
    fi
    return "$status"
}

lead() {
    local campaign=$1 flags=() seconds coordinator workers status
    shift

    while (($#)) && [[ $1 != -- ]]; do
        flags+=("$1")
        shift
    done
    (($#)) && shift
    seconds=$(campaign_seconds)
    say "job $SLURM_JOB_ID, run $((${SLURM_RESTART_COUNT:-0} + 1))${seconds:+, for at most $seconds s}"
    "$ksweep" coordinator "$campaign" --out "$out" --key "$key" --listen tcp://0.0.0.0:0 \
        ${seconds:+--time-limit "$seconds"} ${flags[@]+"${flags[@]}"} &
    coordinator=$!
    run_workers "$@" &
    workers=$!
    supervise "$coordinator" "$workers"
    status=$?
    # Status 1 also stands for a finished campaign in which some shape has no winner.
    if ((status <= 1)); then
        write_report text report.txt && write_report json report.json || status=1
    fi
    # The job's end stops any worker that never reached the coordinator.
    return "$status"
}

ksweep=${KSWEEP:-ksweep}
case ${1-}:$# in
lead:[0-2] | join:1) usage ;;
lead:*) out=$3 ;;
join:*) out=$2 ;;
*) usage ;;
esac
[[ ${SLURM_JOB_ID-} && $out && $out != -* ]] || usage
if ! command -v -- "$ksweep" >/dev/null; then
    say "cannot find $ksweep; put it on PATH, or set KSWEEP to its path"
    exit 2
fi
if [[ ${KSWEEP_MARGIN-} == *[!0-9]* ]]; then
    say "KSWEEP_MARGIN takes whole seconds, not '$KSWEEP_MARGIN'"
    exit 2
fi
key=${KSWEEP_KEY:-$out/key}
make_key || exit 1

if [[ $1 == join ]]; then
    run_workers "${@:3}"
fi
lead "$2" "${@:4}"
