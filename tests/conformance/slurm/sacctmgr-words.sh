# The settings of a QOS, formats, questions, standard input and mistakes.
. "$(dirname "$0")/lib.sh"

at_exit 'sacctmgr -i delete account one,two; sacctmgr -i delete qos low,high,old'
t 'sacctmgr -i add qos low'
t 'sacctmgr -i add qos low'
t 'sacctmgr -i add qos High Description="Some Thing" Priority=10 Flags=DenyOnLimit,NoDecay,OverPartQOS,NoReserve,PartitionTimeLimit,PartitionMaxNodes,PartitionMinNodes,RequiresReservation GraceTime=70 GrpJobs=1 GrpSubmit=3 GrpTRES=gres/gpu=2,mem=10G,cpu=4,node=1,billing=3 GrpTRESMins=cpu=100,mem=2048 GrpTRESRunMins=cpu=5 GrpWall=100 MaxJobsPA=4 MaxJobsPU=5 MaxSubmitJobsPA=6 MaxSubmitJobsPU=7 MaxTRES=cpu=8 MaxTRESMins=cpu=9 MaxTRESPA=cpu=10 MaxTRESPerNode=cpu=11 MaxTRESPU=cpu=12 MaxWall=1-2:3:4 MinTRES=cpu=1 Preempt=low,normal PreemptMode=requeue PreemptExemptTime=5:00 UsageFactor=1.5'
t 'sacctmgr -i add qos old MaxCPUsPerUser=4 MaxNodesPerUser=1 MaxCPUs=2 MinCPUs=2 GrpCPUMins=1000 GrpMem=1500 MaxJobs=3 MaxSubmitJobs=4'
t 'sacctmgr show qos high'
t 'sacctmgr -P show qos old,high format=name,maxcpuspu,maxnodespu,maxcpus,mincpus,grpcpumins,grpmem,maxjobs,maxsubmit,maxtresperuser,flags'
t 'sacctmgr -i modify qos low set priority=5 flags=denyonlimit'
t 'sacctmgr -i modify qos low set flags+=nodecay,noreserve'
t 'sacctmgr -i modify qos low set flags-=denyonlimit'
t 'sacctmgr -i modify qos low set preempt=high'
t 'sacctmgr -i modify qos high set preempt-=low flags=-1 preemptmode=cluster priority=-1 usagefactor=-1 gracetime=-1 maxwall=-1 maxtres=cpu=-1 grpjobs=-1'
t 'sacctmgr -i modify qos low set rawusage=0'
t 'sacctmgr -p show qos low,high format=name,prio,flags,preempt,preemptmode,usagefactor,gracetime,maxwall,maxtres,grpjobs'
t 'sacctmgr show qos low format=name%2,priority%-5,descr,user'
t 'sacctmgr show tres'
t 'sacctmgr show cluster format=cluster,share,qos,defaultqos,maxjobs'
t 'sacctmgr show runawayjobs'

t 'echo n | sacctmgr add account one'
t 'echo y | sacctmgr add account one'
t 'echo y | sacctmgr modify account one set maxjobs=1'
t 'echo n | sacctmgr modify account set maxjobs=2'
t 'echo n | sacctmgr delete account one'
t 'echo n | sacctmgr add user nosuchuser account=one'
t 'sacctmgr -i -r add account two'
t 'printf "add account two desc=\"A b\"\nshow account two\nbogus\n!!\nquit\nshow user\n" | sacctmgr -i'
t 'sacctmgr -i modify cluster linux set maxwall=-1 >/dev/null'

for words in 'bogus' 'show' 'add bogus' 'modify assoc' 'delete assoc' 'show user format=bogus' 'show user bogus=1' \
    'show assoc bogus=1' 'add account' 'add user' 'add user games' 'add user games account=nosuch' \
    'add account x parent=nosuch' 'add account x cluster=other' 'add account x qos=nosuch' 'add account x bogus=1' \
    'add account x maxjobs=x' 'add account x maxwall=x' 'add account x grptres=foo=1' 'add account x defaultqos=nosuch' \
    'add coordinator account=one names=nosuch' 'add coordinator account=one' 'modify user root' \
    'modify user root set rawusage=0' 'modify qos nosuch set priority=1' 'modify qos low set preemptmode=bogus' \
    'delete user' 'delete qos nosuch' 'dump' 'dump other' 'load' 'load nosuch.cfg'; do
    t "sacctmgr -i $words"
done
t 'other sacctmgr -i add account mine >/dev/null'
t 'other sacctmgr -i modify account one set maxjobs=9'
t 'other sacctmgr -i delete qos low'
