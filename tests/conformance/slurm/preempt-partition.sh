# A job of a higher tier has others requeued or cancelled.
. "$(dirname "$0")/lib.sh"

victim() { submit $1 "-c4 -o $1.out $2 --wrap \"touch $1.started; exec sleep 60\""; await "[ -e $1.started ]"; }
urgent() { submit $1 "-p urgent -c4 $2 --wrap \"sleep 60\""; }
notices() { grep -o '[*][*][*].*' "$1"; }

t 'sinfo -h -o "%R %M"'
victim A '-p scavenge -w c1'
victim B '-p spot -w c2'
t 'scontrol show job $A | grep Preempt'
urgent C '-w c1'
running $C
t 'squeue -h -S i -o "%i %T"'
t 'scontrol show job $A | pick JobState Restarts PreemptTime; notices A.out'
await 'sacct -nDX -j $A -o state | grep PREEMPTED'
t 'sacct -nPDX -j $A -o jobid,state | head -1'
urgent D '-w c2'
running $D
t 'squeue -h -t PR -j $A,$B -o "%i %T %t %r"'
t 'scontrol show job $B | pick JobState Reason ExitCode PreemptTime; notices B.out'
scancel $A $C $D
gone $A $C $D

echo '# A job that cannot be requeued is cancelled, and a partition may be exempt.'
victim E '-p normal -w c1'
victim F '-p scavenge -w c2 --no-requeue'
urgent G
running $G
urgent H
reason $H Resources
t 'squeue -h -t all -j $E,$F,$G,$H -S i -o "%i %T %N"'
scancel $G $H
gone $G $H

echo '# So is an interactive one.'
{ srun -Q -p scavenge -w c2 -c4 sh -c 'touch started; exec sleep 60'; echo "exit $?"; } >srun.out 2>&1 &
await '[ -e started ]'
urgent A
wait
t 'notices srun.out; tail -1 srun.out'
