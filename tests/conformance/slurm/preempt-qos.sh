# A QOS preempts those that it lists, each in its own way.
. "$(dirname "$0")/lib.sh"

at_exit 'sacctmgr -i modify user root set qos=normal; sacctmgr -i delete qos urgent,scavenge,spot'
{
    sacctmgr -i add qos scavenge
    sacctmgr -i add qos spot preemptmode=cancel
    sacctmgr -i add qos urgent preempt=scavenge,spot priority=10
    sacctmgr -i modify user root set qos+=urgent,scavenge,spot
} >/dev/null
await 'sbatch --test-only -q urgent --wrap true'

submit A '-q scavenge -w c1 -c2 --wrap "sleep 60"'
submit B '-q spot -w c1 -c2 --wrap "sleep 60"'
submit C '-q normal -w c2 -c4 --wrap "sleep 60"'
running $A $B $C
submit D '-q urgent -c4 --wrap "sleep 60"'
running $D
submit E '-q urgent -c4 --wrap "sleep 60"'
reason $E Resources
t 'squeue -h -t all -j $A,$B,$C,$D,$E -S i -O jobid:\|,qos:\|,state:\|,restartcnt:\|,nodelist:'
