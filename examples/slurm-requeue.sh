#!/bin/bash
# A long run as a chain of short jobs: sbatch slurm-requeue.sh
#
# Five minutes before the time limit Slurm warns this script, which has Pinwheel save and stop, and
# then puts the job back in the queue. Every start runs the same command, and --resume takes up the
# last checkpoint, also after a node has failed or the job was preempted.
#
#SBATCH --job-name=pinwheel
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR2@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# Arguments to sbatch after the script's name replace this run. Use --until, not --for, which would
# count afresh at each start.
(($#)) || set -- gcal -p cortex_density=196 -p area=4 --until 20000 --checkpoint-every 1000 -o gcal.h5

# Ends a chain whose jobs are too short to get anywhere.
readonly MAX_RESTARTS=50
threads=${SLURM_CPUS_PER_TASK:-1}

# Open MPI's mpirun passes SIGUSR2 on to every rank. MPICH's (Hydra) dies of it, but passes on
# SIGTERM and waits.
binding=(--map-by "slot:PE=$threads") stop=USR2
if [[ $(mpirun --version) == HYDRA* ]]; then
    binding=(-bind-to "core:$threads") stop=TERM
fi

# The shell runs a trap only between commands or inside `wait`, so mpirun goes in the background.
mpirun -n "$SLURM_NTASKS" "${binding[@]}" pinwheel run "$@" --threads "$threads" --resume &
launcher=$!
warned=false
trap 'warned=true; kill -s "$stop" "$launcher"' USR2

# A trap cuts `wait` short. Bash remembers the child's status for the last call.
while kill -0 "$launcher" 2>/dev/null; do wait "$launcher"; done
wait "$launcher"
status=$?
# Having passed on a signal, Hydra may report 0 whatever the ranks did. If the run had just
# finished, the next job finds nothing left to do.
if $warned && [[ $stop == TERM ]] && ((status == 0)); then
    status=75
fi

# 75 is "stopped early, with a checkpoint". Without the warning, somebody stopped it on purpose.
if ((status == 75)) && $warned; then
    if ((${SLURM_RESTART_COUNT:-0} < MAX_RESTARTS)); then
        exec scontrol requeue "$SLURM_JOB_ID"
    fi
    echo "not requeued: the job has started again $MAX_RESTARTS times" >&2
fi
exit "$status"
