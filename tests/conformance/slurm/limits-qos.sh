# The limits of a QOS, as jobs meet them, with and without DenyOnLimit, and those of a partition's QOS.
. "$(dirname "$0")/lib.sh"

at_exit 'scontrol update PartitionName=normal QOS=; sacctmgr -i modify user root set qos-=small; sacctmgr -i delete qos small,part'
{
    sacctmgr -i add qos small,part
    sacctmgr -i modify user root set qos+=small
} >/dev/null
await 'sbatch --test-only -q small --wrap true'

# try 'ARGS': what becomes of such a job.
try() {
    submit B "-q small $1 --wrap 'sleep 60'"
    [ -n "$B" ] || return 0
    await "squeue -h -j $B -o '%T %r' | grep -qE 'RUNNING|QOS|Max'"
    t 'squeue -h -j $B -o "%T %r %l"'
    scancel $B; gone $B
}

# limit LIMIT 'ARGS': the same, under that limit alone.
limit() {
    t "sacctmgr -i modify qos small set $1 >/dev/null"
    try "$2"
    sacctmgr -i modify qos small set "${1%=*}=-1" >/dev/null
}

submit A '-q small -t 10 --gres=gpu:1 --wrap "sleep 600"'; running $A
limit MaxJobsPerAccount=1
limit GrpJobs=1
limit MaxSubmitJobsPerAccount=1
limit GrpSubmitJobs=1
limit MaxTRES=cpu=2 '-n 3'
limit MaxTRES=gres/gpu=1 '--gres=gpu:2'
limit MaxTRESPerNode=mem=1G '--mem=2G'
limit MaxTRESMins=cpu=10 '-n 2 -t 6'
limit MinTRES=cpu=2
limit MinTRES=gres/gpu=1
limit MaxTRESPerUser=cpu=2 '-n 2'
limit MaxTRESPerUser=gres/gpu=1 '--gres=gpu:1'
limit MaxTRESPerUser=node=1 '-N 2'
limit MaxTRESPerAccount=cpu=2 '-n 2'
limit MaxTRESPerAccount=mem=2G
limit GrpTRES=cpu=2 '-n 2'
limit GrpTRES=mem=2G
limit GrpTRESRunMins=cpu=15 '-t 10'

t 'sacctmgr -i modify qos small set flags=DenyOnLimit >/dev/null'
limit MaxWall=20 '-t 30'
limit MaxTRES=cpu=2 '-n 3'
limit MinTRES=gres/gpu=1
limit MaxTRESPerUser=cpu=2 '-n 3'
limit MaxTRESPerUser=cpu=2 '-n 2'
limit GrpTRES=cpu=2 '-n 3'

t 'sacctmgr -i modify qos small set flags=-1 MaxWall=40 >/dev/null'
t 'sacctmgr -i modify qos part set MaxWall=20 >/dev/null'
t 'scontrol update PartitionName=normal QOS=part'
try '-t 30'
t 'sacctmgr -i modify qos small set flags=OverPartQOS >/dev/null'
try '-t 30'

# Last, since a spent budget also ends the job that runs.
limit GrpTRESMins=cpu=0 '-t 10'
