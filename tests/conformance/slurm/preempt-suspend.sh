# A suspended job lends its CPUs to the job that preempts it, and goes on afterwards.
. "$(dirname "$0")/lib.sh"

submit A '-w c1 -c4 --wrap "touch started; until [ -e A.done ]; do sleep 0.1; done"'
submit B '-w c2 -c4 --wrap "sleep 60"'
running $A $B
await '[ -e started ]'
submit C '-p urgent -w c1 -c4 --wrap "until [ -e C.done ]; do sleep 0.1; done"'
running $C
await 'squeue -h -t S | grep .'
t 'squeue -h -S i -o "%i %T %N %r"'
t 'scontrol show job $A | pick JobState Restarts SuspendTime PreemptTime'
touch C.done
gone $C
running $A
t 'squeue -h -S i -o "%i %T %N %r"'
touch A.done
gone $A
t 'scontrol show job $A | pick JobState Restarts ExitCode'
