# Which jobs a range of time takes in, and how -T clips them. Times are in seconds from the start or end of job A.
. "$(dirname "$0")/lib.sh"

submit A '-J "win-$$" -w c1 -n 4 --wrap "sleep 4"'; running $A
submit B '-J "win-$$" -w c1 --wrap "exit 1"'
submit C '-J "win-$$" -H --wrap true'
gone $A $B; recorded $A 2; recorded $B 2; await "sacct -n -j $C | grep -q PENDING"
when() { date -d @$(($(SLURM_TIME_FORMAT=%s sacct -nPX -j $A -o $1) + $2)) +%FT%T; }
before=$(when submit -60) just_before=$(when submit -30) early=$(when start 2) late=$(when start 3) after=$(when end 60)
later=$(when end 120)
among() { sacct -nPX --name "win-$$" -o jobid,state "$@" | norm 1; }

t 'among -S $before -E $just_before'
t 'among -S $before -E $after'
t 'among -S $early -E $late'
t 'among -S $after -E $later'
t 'among -S $early -E $late -s R'
t 'among -S $early -E $late -s PD'
t 'among -S $early -E $late -s CD,F'
t 'among -S $early -s R'
t 'among -S $before -s CD'
t 'among -S $before -E $after -s CD,F'
t 'among -s CD'
t 'among -j $A,$B,$C -S $after -E $later'
t 'among -j $A,$B,$C -E $just_before'
t 'among -j $A,$B,$C -s PD'
t 'sacct -nP -j $A -T -S $early -E $late -o jobid,elapsedraw,cputimeraw'
t 'sacct -nPX -j $B -T -S $early -E $late -o jobid,elapsedraw'
t 'among -S $late -E $early'
