#!/usr/bin/env bash
# scripts/with-slurm.sh COMMAND... runs a command beside a private Slurm of one node with 8 CPUs, and then stops it.
# It needs root, and installs Debian's packages if they are missing. The daemons live in a network namespace that has
# only loopback, and in a process namespace that ends with this script.
set -euo pipefail

if [[ -z ${SLURM_PRIVATE:-} ]]; then
  if ! type slurmctld slurmd srun munged ip > /dev/null 2>&1; then
    apt-get update -qq
    # RUNLEVEL=1 keeps the packages from starting daemons of their own.
    DEBIAN_FRONTEND=noninteractive RUNLEVEL=1 apt-get install -y -qq --no-install-recommends \
      slurmctld slurmd slurm-client munge iproute2
  fi
  SLURM_PRIVATE=$(mktemp -d)
  export SLURM_PRIVATE
  trap 'rm -rf "$SLURM_PRIVATE"' EXIT
  unshare --net --pid --fork --kill-child --mount-proc bash "$0" "$@"
  exit
fi

dir=$SLURM_PRIVATE
host=$(hostname -s)
ip link set lo up
# Slurm resolves names with AI_ADDRCONFIG, which ignores 127.0.0.1 when it looks for a configured address.
ip address add 127.0.0.2/8 dev lo
mkdir "$dir/state" "$dir/spool"
head -c 128 /dev/urandom > "$dir/munge.key"
chmod 400 "$dir/munge.key"

export SLURM_CONF=$dir/slurm.conf
cat > "$SLURM_CONF" << CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
AuthInfo=socket=$dir/munge.socket,cred_expire=10
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000
PartitionName=test Nodes=$host Default=YES State=UP
CONF

waiting() {
  for _ in $(seq 150); do
    "$@" && return
    sleep 0.2
  done
  tail -n 20 "$dir"/*.log >&2
  return 1
}
is_idle() { [[ $(sinfo --noheader --format=%t 2> /dev/null) == idle ]]; }

munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
  --pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed" > "$dir/munged.log" 2>&1 &
waiting test -S "$dir/munge.socket"
slurmctld -D > "$dir/slurmctld.log" 2>&1 &
slurmd -D > "$dir/slurmd.log" 2>&1 &
waiting is_idle

"$@"
