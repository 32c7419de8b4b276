# The limits of associations, as jobs meet them.
. "$(dirname "$0")/lib.sh"

at_exit 'await "sacctmgr -i delete user root account=team"; sacctmgr -i delete account team,dept; sacctmgr -i delete qos fast'
{
    sacctmgr -i add qos fast
    sacctmgr -i add account dept
    sacctmgr -i add account team parent=dept
    sacctmgr -i add user root account=team
} >/dev/null
await 'sbatch --test-only -A team --wrap true'

# limit 'ENTITY set LIMIT' 'ARGS': what becomes of such a job under that limit alone.
limit() {
    t "sacctmgr -i modify $1 >/dev/null"
    submit B "-A team $2 --wrap 'sleep 60'"
    if [ -n "$B" ]; then
        await "squeue -h -j $B -o '%T %r' | grep -qE 'RUNNING|Assoc'"
        t 'squeue -h -j $B -o "%T %r %l"'
        scancel $B; gone $B
    fi
    sacctmgr -i modify ${1%=*}=-1 >/dev/null
}

submit A '-A team -t 10 --gres=gpu:1 --wrap "sleep 600"'; running $A
limit 'user root account=team set MaxJobs=1'
limit 'account dept set MaxJobs=1'
limit 'account dept set MaxSubmitJobs=1'
limit 'account dept set GrpJobs=1'
limit 'account dept set GrpSubmitJobs=2' '--array=1-2'
limit 'account dept set MaxWall=20' '-t 30'
limit 'account dept set MaxWall=20'
limit 'account dept set MaxTRES=cpu=2' '-n 3'
limit 'account dept set MaxTRES=node=1' '-N 2'
limit 'account dept set MaxTRES=mem=1G' '--mem=2G'
limit 'account dept set MaxTRES=gres/gpu=1' '--gres=gpu:2'
limit 'account dept set MaxTRESPerNode=cpu=2' '-c 3'
limit 'account dept set MaxTRESMins=cpu=10' '-n 2 -t 6'
limit 'account dept set GrpTRES=cpu=2' '-n 2'
limit 'account dept set GrpTRES=cpu=2' '-n 3'
limit 'account dept set GrpTRES=mem=2G'
limit 'account dept set GrpTRES=gres/gpu=1' '--gres=gpu:1'
limit 'account dept set GrpTRES=node=1' '-N 2'
limit 'account dept set GrpTRESRunMins=cpu=15' '-t 10'
limit 'account dept set GrpTRESMins=cpu=0' '-t 10'
limit 'account dept set GrpWall=0' '-t 10'

t 'sbatch -A team -q fast --wrap true'
t 'sbatch -A dept --wrap true'
t 'sacctmgr -i modify account dept set qos+=fast defaultqos=fast >/dev/null'
await 'sbatch --test-only -A team -q fast --wrap true'
submit C '-A team -H --wrap true'
t 'squeue -h -j $C -o "%a %q"'
