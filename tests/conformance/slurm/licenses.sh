# Licences are counted across the cluster, and may be reserved.
. "$(dirname "$0")/lib.sh"

at_exit 'scontrol delete res=course'
t 'scontrol show licenses'
t 'scontrol -o show lic matlab; scontrol show lic none'
for list in none matlab:5 matlab:x MATLAB; do t "sbatch -L $list --wrap true"; done
t 'salloc -L none true'

submit A '-L matlab:3,ansys --wrap "sleep 60"'
running $A
submit B '--licenses=matlab:2 --wrap "sleep 60"'
reason $B Licenses
submit C '-L ansys --wrap "sleep 60"'
running $C
t 'squeue -h -S i -o "%i %T %W %r"'
t 'squeue -h -S i -L ansys -o %i'
t 'scontrol show job $A | pick Licenses'
t 'scontrol -o show lic'
t 'scontrol update job=$B licenses=none'
t 'scontrol update job=$B licenses=matlab'
running $B
t 'scontrol -o show lic matlab'
scancel $A $B $C
gone $A $B $C

t 'scontrol create res=course start=now duration=60 users=root licenses=matlab:3 flags=license_only'
submit D '--reservation=course -t 5 -L matlab:2 --wrap "sleep 60"'
running $D
submit E '-t 5 -L matlab:2 --wrap "sleep 60"'
reason $E Licenses
t 'scontrol -o show lic matlab'
t 'scancel $D'
gone $D
t 'scontrol delete res=course'
running $E
t 'scontrol -o show lic matlab'
