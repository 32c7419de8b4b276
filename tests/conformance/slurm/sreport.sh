# Reports on use. Amounts of time differ from run to run, so they are in hours, or are compared with sacct's.
. "$(dirname "$0")/lib.sh"

period="start=$(date +%FT%H:00) end=$(date -d '2 hours' +%FT%H:00)"
report() { sreport "$@" $period | sed -E 's/\([0-9]+ secs\)/(N secs)/'; }
charged() { sacct -anPX -o cputimeraw "$@" | awk '{ sum += $1 } END { print sum }'; }
# agree A B: two numbers are the same, and are not zero.
agree() { [ "$1" -gt 0 ] && [ "$1" = "$2" ] && echo agree || echo "$1 is not $2"; }

sacctmgr -i add account science >/dev/null
sacctmgr -i add account physics,chem parent=science >/dev/null
sacctmgr -i add account unused >/dev/null
sacctmgr -i add user root account=physics >/dev/null
sacctmgr -i add user nobody account=chem >/dev/null
chmod 777 .
await 'other sbatch --test-only -A chem --wrap true'
submit A '-A physics -w c1 -n 4 --gres=gpu:1 --wrap "sleep 6"'
t 'B=$(other sbatch --parsable -A chem -w c2 -n 2 --wrap "sleep 4")'
submit C '-w c2 --wrap "sleep 1"'
gone $A $B $C; recorded $A 2; recorded $B 2; recorded $C 2
sacctmgr -i rollup "$(date -d '1 hour ago' +%FT%H:00)" "$(date -d '1 hour' +%FT%H:00)" >/dev/null 2>&1

t 'report cluster AccountUtilizationByUser -t hours'
t 'report cluster account tree -t hours format=account%-12,login,used'
t 'report cluster account -nP -t hours -T cpu,gres/gpu accounts=science'
t 'report cluster account -np -t hours users=nobody'
t 'report cluster UserUtilizationByAccount -t hours'
t 'report user top topcount=2 -t hours'
t 'report user top group -nP -t hours format=login,account'
t 'report cluster utilization | head -n 6'
t 'report cluster utilization -t secper -T cpu,mem | head -n 6'
t 'report cluster util -P -t percent -T cpu,gres/gpu format=cluster,tresname,trescount,planneddown'
t 'report job SizesByAccount -t hours'
t 'report job sizes PrintJobCount flat grouping=2,4'
t 'report job sizes -P PrintJobCount AcctAsParent accounts=science grouping=individual'
t 'report reservation utilization'

t 'agree $(report cluster util -nP -t seconds format=allocated) $(charged -j $A,$B,$C)'
t 'agree $(report cluster account -nP -t seconds accounts=science format=used | head -n 1) $(charged -j $A,$B)'
t 'agree $(report user top -nP -t seconds users=nobody format=used) $(charged -j $B)'
t 'agree $(report user top -nP -t seconds -T gres/gpu topcount=1 format=used) $(sacct -nPX -j $A -o elapsedraw)'

t 'sreport cluster utilization start=2020-02-01 end=2020-03-01 | tr : .'
t 'sreport user top start=2020-02-01T10:20 end=2020-02-01T13:40 | grep Top | tr : .'
t 'sreport cluster utilization -n cluster=other $period'
t 'sreport cluster'
t 'sreport nosuch'
t 'sreport cluster nosuch'
t 'sreport job nosuch'
t 'sreport -n user top nosuch=1'
t 'sreport -n user top format=login,nosuch'
t 'sreport cluster utilization -T nosuch'
t 'sreport cluster utilization -T node'
t 'sreport job sizes -T cpu,mem'
