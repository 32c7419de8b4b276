# A maintenance window keeps jobs off its nodes, and shows in their states.
. "$(dirname "$0")/lib.sh"

at_exit 'scontrol delete res=window; scontrol delete res=course; scontrol update node=c2 state=resume'
states() { sinfo -hN -O nodelist:4,statecompact:8,statelong:12,statecomplete:40 | sed 's/+planned//; s/ *$//'; }

t 'scontrol create reservation reservationname=window starttime=now+1hour duration=120 user=root flags=maint,ignore_jobs nodes=ALL'
submit A '-w c1 -t 30 --wrap "sleep 60"'
running $A
submit B '-t 120 --wrap true'
reason $B ReqNodeNotAvail
t 'squeue -h -S i -o "%i %T"'
t 'scancel $B; scontrol delete res=window'

t 'scontrol create res=window start=now duration=120 user=root flags=maint,ignore_jobs nodes=ALL'
await 'sinfo -h -o %t | grep -q maint'
t 'states'
t 'sinfo -h -t maint -N -o "%N %t"'
t 'scontrol show node c1 | pick State'
submit C '-t 5 --wrap true'
reason $C maintenance
t 'squeue -h -S i -o "%i %T %R"'
t 'scancel $C; srun -Q --reservation=window -w c2 printenv SLURM_JOB_NODELIST'
await '[ -z "$(squeue -h -t CG)" ]'
t 'scontrol update node=c2 state=drain reason=disks; states'
t 'scontrol update node=c2 state=resume; scontrol delete res=window'

t 'scontrol create res=course start=now duration=120 user=root flags=ignore_jobs nodes=ALL'
await 'sinfo -h -o %t | grep -qx resv'
t 'states'
t 'sinfo -h -t resv -N -o "%N %t"; sinfo -h -t maint -N -o %N'
t 'scontrol delete res=course'
await 'sinfo -h -o %t | grep -qx idle'
t 'states'
