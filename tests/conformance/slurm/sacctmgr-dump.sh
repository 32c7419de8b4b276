# A tree loaded from a file, changed by a second file, and dumped.
. "$(dirname "$0")/lib.sh"

at_exit 'sacctmgr -i delete user games,man; sacctmgr -i delete account optics,physics,arts; sacctmgr -i delete qos fast'
sacctmgr -i add qos fast >/dev/null
cat >site.cfg <<'END'
# A comment.
Cluster - 'linux':Fairshare=1:QOS='normal'
Parent - 'root'
Account - 'physics':Description='Small Things':Organization='Lab':DefaultQOS='fast':Fairshare=5:GrpTRESMins=cpu=100,mem=2G:GrpTRESRunMins=cpu=5:GrpTRES=cpu=4,gres/gpu=2,mem=10G:GrpJobs=1:GrpSubmitJobs=3:GrpWall=100:MaxTRESMinsPerJob=cpu=9:MaxTRESPerJob=cpu=8:MaxTRESPerNode=cpu=11:MaxJobs=4:MaxSubmitJobs=5:MaxWallDurationPerJob=60:Priority=7:QOS='fast,normal'
Account - arts:Description=arts:Organization=arts:FairShare=2
Parent - 'physics'
Account - 'optics':Description='optics':Organization='lab':Fairshare=2147483647
User - 'games':DefaultAccount='physics':AdminLevel='Operator':Fairshare=3:MaxJobs=2:QOS='-normal'
Parent - arts
User - 'games':Partition='normal':DefaultAccount='physics':Fairshare=1:QOS='+fast'
User - man:DefaultAccount=arts:Coordinator='arts':Fairshare=1
END
t 'sacctmgr -i load site.cfg >/dev/null 2>&1'
t 'sacctmgr -P show assoc'
t 'sacctmgr -P show user withcoord'
t 'sacctmgr -P show account'
printf '%s\n' 'Cluster - linux' 'Parent - root' 'Account - physics:MaxJobs=6:Description=big' >more.cfg
t 'sacctmgr -i load file=more.cfg >/dev/null 2>&1'
t 'sacctmgr dump linux'
t 'grep -v "^#" linux.cfg'
printf '%s\n' 'Cluster - linux' 'Parent - root' 'Account - fine' 'Account - bad:bogus=1' >bad.cfg
t 'sacctmgr -i load bad.cfg'
t 'sacctmgr -nP show account fine'
