# What sacct tells of billing, licences, associations, earlier obstacles and preemption.
. "$(dirname "$0")/lib.sh"

submit A '-p gold -w c1 -n 3 --gres=gpu:1 -L matlab:2 --wrap "until [ -e go ]; do sleep 0.1; done"'; running $A
submit C '-H -p gold --wrap true'
t 'squeue -h -j $A,$C -S i -O JobID:8,tres-alloc:70 | tr -s " " | cut -d" " -f2'
t 'scontrol show node c1 | pick CfgTRES'
touch go; gone $A; recorded $A 2; await "sacct -n -j $C | grep -q PENDING"
t 'sacct -P -j $A -o jobid,alloctres,reqtres,associd,qos,qosraw,reservation,reservationid'
t 'sacct -nPX -j $A,$C -o jobid,flags'
t 'sacct -nPX -j $A,$C -F SchedBackfill,SchedMain -o jobid'
t 'sacct -nPX -j $A -x 2 -o jobid'
t 'sacct -nPX -j $A -x 99 -o jobid'
t 'sacct -F nosuch'

submit D '-w c1 -n 4 --wrap "sleep 60"'; running $D
submit E '-p gold -w c1 -n 4 --wrap "sleep 60"'; running $E
await "sacct -nX -j $D | grep -q PENDING"
t 'sacct -DPX -j $D -o jobid,state,exitcode'
t 'sacct -nPX -j $D -s PREEMPTED -S now-1hour -E now -o jobid,state'
