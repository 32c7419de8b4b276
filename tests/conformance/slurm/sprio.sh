# Multifactor priorities, part by part, and sprio's options. The nodes are drained, so every job waits.
. "$(dirname "$0")/lib.sh"

# Slurm works fair shares out once a minute at best.
SCENARIO_PATIENCE=70
sprio() { command sprio "$@" | norm 1; return "${PIPESTATUS[0]}"; }
at_exit 'scontrol update NodeName=c[1-2] State=RESUME'
at_exit 'await "sacctmgr -i delete user root nobody account=physics"; sacctmgr -i delete account physics; sacctmgr -i delete qos high low'
chmod 777 .
scontrol update NodeName=c[1-2] State=DRAIN Reason=test
{
    sacctmgr -i add qos high priority=100
    sacctmgr -i add qos low priority=30
    sacctmgr -i add account physics priority=7
    sacctmgr -i add user nobody account=physics qos=normal,high,low
    sacctmgr -i add user root account=physics qos=normal,high,low priority=20
} >/dev/null
await '[ "$(sshare -anU -A physics -o fairshare | grep -c 1.000000)" = 2 ]'

t 'sprio'
t 'A=$(other sbatch --parsable -n3 -q high --wrap true)'
t 'B=$(other sbatch --parsable --gres=gpu:1 --mem=3G --nice=50 --wrap true)'
submit C '-A physics -q low -p normal,quick -c2 --wrap true'
submit D '-a 1-4 -N2 --nice=-20 --wrap true'
submit E '--mem=0 --nice=100000 --wrap true'
submit F '--exclusive --wrap true'
submit G '-H --wrap true'
submit H '-d afterok:$A --wrap true'
t 'sprio'
t 'sprio -l'
t 'sprio -n'
t 'sprio -nl -j $A'
t 'sprio -u nobody'
t 'sprio -w'
t 'sprio -wl'
t 'sprio -wn'
t 'sprio -o "%.5i %a|%A|%b|%B|%c|%f|%F|%j|%J|%N|%p|%P|%q|%Q|%r|%S|%t|%T|%u|%y|%Y"'
t 'sprio -j $A -o "%.5i %5Y|%.5Y|%3y|%.4f|%2J|%5T|%.5u|%3r|%z"'
t 'squeue -o "%.5i %P %Q %p"'
t 'scontrol show job $A | pick Priority Nice'

export SPRIO_FORMAT='%.5i %r %u %Y'
t 'sprio -h -S -y'
t 'sprio -h -S u,-r,-i'
t 'sprio -h -S J'
t 'sprio -h -S -T'
t 'sprio -p quick'
t 'sprio --jobs=$B,$A,999999'
t 'sprio -u daemon'
t 'sprio -u nosuch'
t 'sprio -j $G'
t 'sprio -j $A -p quick'
t 'sprio -j x'
t 'sprio -S z'
t 'sprio -x'
t 'sprio -M linux -j $A'
t 'scontrol update JobId=$B Nice=500'
t 'scontrol update JobId=$A QOS=low'
t 'scontrol update JobId=$F Priority=777'
t 'sprio -l -j $A,$B,$F'
