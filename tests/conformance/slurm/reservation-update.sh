# Changing a reservation.
. "$(dirname "$0")/lib.sh"

at_exit 'scontrol delete res=r; scontrol delete res=other; sacctmgr -i delete user nobody; sacctmgr -i delete account lab'
sacctmgr -i add account lab >/dev/null
sacctmgr -i add user nobody account=lab >/dev/null
await 'other sbatch --test-only --wrap true'

# change 'KEY...' WORDS...: apply each of the WORDS in turn, and show those keys.
change() {
    for words in "${@:2}"; do
        t "scontrol update ReservationName=r $words"
        scontrol show res r | pick $1
    done
}

t 'scontrol update res=r duration=5'
t 'scontrol update res duration=5'
t 'scontrol create res=r start=2036-03-03T08:00 duration=60 users=root nodes=c1'
change 'Users Groups Accounts' '' users+=nobody users+=nobody users-=root users-=nobody users=+root,-nobody \
    users= groups=nogroup accounts=lab accounts+=root users= accounts= 'users=nobody accounts=lab' \
    'users=root accounts=' users+=no-such-user
change 'Nodes NodeCnt Flags' 'nodes=c[1-2]' nodecnt=1 nodecnt=2 nodes=ALL nodes=c2 nodes=c9 nodes=c1
change 'PartitionName Licenses' partition=normal partition=none partition= licenses=matlab:2 licenses=matlab:9 licenses=
change Flags flags=maint flags+=magnetic,daily flags-=maint flags=-magnetic flags-=overlap flags=sticky colour=red

when() { SLURM_TIME_FORMAT='%a-%d-%H:%M' scontrol show res r | pick StartTime EndTime Duration; }
for words in duration=20 duration+=15 duration-=5 start=2036-03-04T09:00 end=2036-03-04T11:00 end=now skip \
    flags-=daily skip 'start=2036-03-08T09:00 end=2036-03-08T11:00 flags=weekly' skip duration=x; do
    t "scontrol update res=r $words"
    when
done

t 'scontrol create res=other start=2036-03-15T10:00 duration=60 users=root nodes=c2'
change Nodes nodes=ALL
t 'scontrol delete res=r'
t 'scontrol create res=r start=now duration=60 users=root nodes=c1'
change 'Duration State' start=now+1hour duration=90
