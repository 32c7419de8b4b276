# A job's size relative to its time limit, and priorities for jobs that are not yet eligible.
. "$(dirname "$0")/lib.sh"

sprio() { command sprio "$@" | norm 1; }
at_exit 'scontrol update NodeName=c[1-2] State=RESUME'
scontrol update NodeName=c[1-2] State=DRAIN Reason=test
submit A '-t 1 --wrap true'
submit B '-t 10 -n6 --wrap true'
submit C '-t 10 -N2 --wrap true'
submit D '--wrap true'
submit E '-t 5 --begin=now+1hour --wrap true'
submit F '-t 5 -d afterok:$A --wrap true'
submit G '-t 5 -H --wrap true'
t 'sprio'
t 'sprio -n'
t 'squeue -o "%.5i %Q"'
