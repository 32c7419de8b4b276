# How the keys for scheduling and accounting are shown, and changed on a partition.
keys='AccountingStorageEnforce|FairShare|Licenses|Preempt(Mode|Type|Exempt)|PrivateData|ResvOverRun'
keys+='|Priority(Calc|Decay|Favor|Flags|Max|Type|Usage|Weight)|Scheduler(Parameters|Type)|SlurmctldParameters'
scontrol show config | grep -E "^($keys)" | sort
scontrol show partition billed
sinfo -h -o '%R %M' | sort

for change in GraceTime=5 GraceTime=x PreemptMode=cancel PreemptMode=bogus QOS=nope QOS=normal QOS= ReqResv=no \
    TRESBillingWeights=CPU=2 TRESBillingWeights=; do
    echo "== $change"
    scontrol update PartitionName=reserved "$change"
    echo "exit $?"
    scontrol show partition reserved | grep -oE '(QoS|GraceTime|ReqResv|PreemptMode|TRESBillingWeights)=[^ ]*' | xargs
done
