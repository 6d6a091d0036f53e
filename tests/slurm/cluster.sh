# shellcheck shell=bash
# A one-node Slurm in the folder $scratch, without accounting. To be sourced in the namespaces that `run` makes.
: "${scratch:?}"

start_cluster() {
  # Out of sight go the sockets of the machine's own munge, Slurm and systemd, and its control groups.
  mount -t tmpfs none /run
  mount -t tmpfs none /sys/fs/cgroup
  hostname localhost
  ip link set lo up
  # Slurm resolves no address at all while 127.0.0.1 is the machine's only one.
  ip address add 127.0.0.2/8 dev lo

  mkdir "$scratch"/{state,spool,munge}
  chmod 755 "$scratch"
  local munge=$scratch/munge
  mungekey --create --keyfile="$munge/key"
  munged --foreground --key-file="$munge/key" --socket="$munge/socket" --pid-file="$munge/pid" \
    --seed-file="$munge/seed" --origin=127.0.0.1 2>"$scratch/munged.log" &
  await "munge" test -S "$munge/socket"

  # The tests' jobs mostly wait, so the node may claim more than the machine has.
  export SLURM_CONF=$scratch/slurm.conf
  cat >"$SLURM_CONF" <<CONFIGURATION
ClusterName=petrace
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$munge/socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
SlurmctldLogFile=$scratch/slurmctld.log
SlurmdLogFile=$scratch/slurmd.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=4
KillWait=5
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES State=UP
CONFIGURATION
  # No control group is used, but the plugin for version 2 would ask systemd for one.
  echo CgroupPlugin=cgroup/v1 >"$scratch/cgroup.conf"
  slurmctld -D >/dev/null 2>&1 &
  slurmd -D -N localhost >/dev/null 2>&1 &
  await "an idle node" node_is_idle
}

node_is_idle() {
  [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]
}

# await WHAT COMMAND...: until the command succeeds, for two minutes at most.
await() {
  local deadline=$((SECONDS + 120))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "waited in vain for $1"
    sleep 0.2
  done
}

fail() {
  echo "FAILED: $1" >&2
  tail -n 20 "$scratch"/*.log >&2
  exit 1
}
