# A short job goes round a blocked one and a long one does not, and squeue --start shows the plan.
. "$(dirname "$0")/lib.sh"

# plan: starts and ends, in minutes from the start of job A.
plan() {
    local SLURM_TIME_FORMAT=%s id start end rest
    export SLURM_TIME_FORMAT
    local origin; origin=$(squeue -h -j $A -o %S)
    minutes() { [[ $1 = [0-9]* ]] && echo "+$((($1 - origin + 30) / 60))" || echo "$1"; }
    squeue -h "$@" -o '%i %S %e %Y %r' | while read -r id start end rest; do
        echo "$id $(minutes "$start") $(minutes "$end") $rest"
    done | norm 1
}
planned() { local j; for j; do await "squeue -h -j $j -o %Y | grep -q c"; done; }

submit A '-w c1 -n4 -t 30 --wrap "sleep 300"'; running $A
submit B '-N2 -n8 -t 20 --wrap "sleep 300"'; planned $B
submit C '-w c2 -n4 -t 60 --wrap "sleep 300"'; planned $C
submit D '-n2 -t 10 --wrap "sleep 300"'; running $D
submit E '-H -t 5 --wrap true'
submit F '-d afterok:$B -t 5 --wrap true'; reason $F Dependency
submit G '--begin=now+5hours -t 5 --wrap true'
t 'squeue -o "%i %T %N %r"'
t 'squeue --start'
t 'plan --start'
t 'plan -t R -S i'
t 'scontrol show job $B | pick StartTime EndTime SchedNodeList'
t 'scontrol show job $D | pick Scheduler'

t 'scontrol update JobId=$C TimeLimit=15'
t 'scancel $D'; running $C
t 'plan -j $B'
t 'scancel $A $C'; running $B
t 'squeue -h -j $B -o "%i %T %N %Y"'
