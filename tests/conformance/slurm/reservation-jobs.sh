# Jobs inside and outside reservations.
. "$(dirname "$0")/lib.sh"

at_exit 'for name in course later magnet; do scontrol delete res=$name; done'
at_exit 'sacctmgr -i delete user nobody'
sacctmgr -i add user nobody account=root >/dev/null
await 'other sbatch --test-only --wrap true'
t 'scontrol create res=course start=now duration=60 users=root nodes=c1'
t 'scontrol create res=later start=now+1hour duration=60 users=root nodes=c2'

t 'sbatch --reservation=none --wrap true'
t 'sbatch --reservation=course -N2 --wrap true'
t 'sbatch --reservation=course -w c2 --wrap true'
t 'other sbatch --reservation=course --wrap true'
t 'srun --reservation=none true'
t 'srun -Q --reservation=course env | vars "JOB_(RESERVATION|NODELIST)"'
t 'SLURM_RESERVATION=course srun -Q printenv SLURM_JOB_RESERVATION'
t 'SALLOC_RESERVATION=course salloc -Q printenv SLURM_JOB_RESERVATION 2>/dev/null'
t 'srun -Q -t 5 env | vars "JOB_(RESERVATION|NODELIST)"'

submit A '--reservation=course -t 120 --wrap "env >A.env; sleep 60"'
submit B '-w c2 -t 30 --wrap "sleep 60"'
running $A $B
submit C '--reservation=later --wrap "sleep 60"'
submit D '-w c1 -t 5 --wrap "sleep 60"'
reason $C Reservation
reason $D ReqNodeNotAvail
t 'squeue -h -S i -o "%i %T %v %R"'
t 'squeue -h -R course -o %i'
t 'scontrol show job $A | grep -A2 Features='
t 'scontrol show job $D | pick Reason Reservation'
await 'grep -q RESERVATION A.env'
t 'vars JOB_RESERVATION A.env'
t 'scontrol delete res=course'
t 'scontrol delete res=later'

t 'scontrol update job=$D reservation=none'
t 'scontrol update job=$D ReservationName=course'
running $D
t 'scontrol update job=$C reservation= timelimit=5'
running $C
t 'squeue -h -S i -o "%i %T %v %R"'
t 'scancel -R course'
gone $A $D
t 'scontrol delete res=course'
t 'scontrol delete res=later'

t 'scontrol create res=magnet start=now duration=60 users=root nodes=c1 flags=magnetic'
submit E '-t 5 -n4 -N1 --wrap "sleep 60"'
running $E
t 'squeue -h -j $E -o "%i %T %v %R"'
