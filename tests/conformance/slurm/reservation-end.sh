# What becomes of a reservation's jobs when it ends.
. "$(dirname "$0")/lib.sh"
SCENARIO_PATIENCE=80

t 'scontrol create res=brief start=now end=now+4 users=root nodes=c1'
t 'scontrol create res=lenient start=now end=now+4 users=root nodes=c2 flags=no_hold_jobs_after'
submit A '--reservation=brief --wrap "sleep 100"'
submit B '--reservation=brief -d afterany:$A --begin=now+1hour --wrap true'
submit C '--reservation=lenient --begin=now+1hour --wrap true'
gone $A
await '! scontrol show res | grep ReservationName'
t 'squeue -h -t all -j $A,$B,$C -S i -o "%i %T %t %r"'
t 'squeue -h -j $B,$C -S i -o "%i %v"'
t 'scontrol show job $B | pick Priority JobState Reason'
t 'scontrol update job=$B start=now; scontrol release $B'
gone $B
t 'squeue -h -t all -j $B -o "%i %T"'
