# Priorities that favour small jobs, from factors that are not normalised.
. "$(dirname "$0")/lib.sh"

sprio() { command sprio "$@" | norm 1; }
at_exit 'scontrol update NodeName=c[1-2] State=RESUME'
scontrol update NodeName=c[1-2] State=DRAIN Reason=test
submit A '--wrap true'
submit B '-n6 --wrap true'
submit C '-N2 -n8 --mem=1G --wrap true'
submit D '-N1-2 -c3 --wrap true'
submit E '--begin=now+1hour --wrap true'
t 'sprio'
t 'sprio -o "%.5i %j %p %q %t %T"'
t 'sprio -w -o "%i %A %J %P %Q %T"'
t 'squeue -o "%.5i %Q"'
