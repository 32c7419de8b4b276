# Making, showing and deleting reservations, and what is refused.
. "$(dirname "$0")/lib.sh"

delete_all() { scontrol -o show res | grep -oP '^ReservationName=\K\S+' | xargs -I{} scontrol delete res={}; }
at_exit delete_all
unnumbered() { sed -E 's/_[0-9]+/_N/'; }

# try 'WORDS' [KEY...]: make a reservation, show those keys of it, and delete it.
try() {
    t "scontrol create res=r $1"
    scontrol show res r >/dev/null || return 0
    scontrol show res r | pick Nodes NodeCnt PartitionName Flags "${@:2}"
    scontrol delete res=r
}
soon='start=now+1hour duration=10 users=root'

t 'scontrol show res; scontrol -Q show reservations; sinfo -T'
t 'scontrol show res r'
t 'scontrol create reservation ReservationName=course StartTime=now Duration=1:30:00 Users=root Nodes=c1 Licenses=matlab:2,ansys'
t 'scontrol create reservation starttime=now+1hour duration=10 user=root nodecnt=1 | unnumbered'
t 'scontrol create res=a_rather_long_name start=now+1day duration=infinite accounts=root licenses=matlab flags=license_only'
t 'scontrol show reservation course'
t 'scontrol -o show res | unnumbered'
t 'sinfo -T | grep -v root_'
t 'sinfo -Th | grep course'
t 'scontrol create res=course start=now duration=1 users=root nodes=c2'
t 'scontrol delete ReservationName=course'
t 'scontrol delete res a_rather_long_name'
t 'scontrol delete res=course'
delete_all
t 'scontrol create res start=now duration=1 users=root accounts=root nodes=c2 | unnumbered'
delete_all

echo '# Which nodes'
for words in nodes=ALL nodecnt=2 tres=node=1 partition=normal 'partition=normal nodecnt=1' 'nodes=c2 nodecnt=2' \
    'partition=normal nodes=ALL flags=part_nodes' 'nodes=ALL flags=part_nodes' nodes=c9 nodecnt=x nodecnt=0 \
    partition=none 'nodecnt=1 features=none' licenses=matlab 'nodes=c1 licenses=matlab:5' 'nodes=c1 licenses=none'; do
    try "$soon $words"
done

echo '# Flags'
for words in maint,ignore_jobs,overlap,flex,magnetic,no_hold_jobs_after,daily,any_nodes weekly weekday weekend hourly \
    static_alloc,MAI ma sticky; do
    try "$soon nodes=c1 flags=$words"
done

echo '# Times and users'
for words in 'start=now duration=0:30' 'start=now+1hour duration=1-2' start=now duration=1 'start=x duration=1' \
    'start=now end=x' 'start=now duration=x' 'start=now+1hour end=now' 'start=now-1hour duration=120' \
    'start=now duration=1 end=now+1hour'; do
    try "nodes=c1 users=root $words" Duration State
done
for words in '' users=no-such-user groups=no-such-group accounts=none users=-root users-=root users=-root,nobody \
    'users=root groups=root' 'users=root colour=red' 'users=root red'; do
    try "nodes=c1 start=now duration=1 $words" Users Accounts
done

echo '# Beside others'
t "scontrol create res=nightly $soon nodes=c1 licenses=matlab:3 flags=daily"
for words in nodes=c1 'nodes=c1 flags=overlap' 'nodes=ALL flags=maint' nodecnt=1 'nodes=c2 licenses=matlab:2'; do
    try "$soon $words"
done
try 'start=now+25hours duration=10 users=root nodes=c1'
try 'start=now+2hours duration=10 users=root nodes=c1'
t "other scontrol create res $soon nodes=c2"
t 'other scontrol update res=nightly duration=5'
t 'other scontrol delete res=nightly'
delete_all

echo '# Beside jobs'
submit A '-w c1 -t 30 --wrap "sleep 60"'
running $A
for words in nodes=c1 'nodes=c1 flags=maint' 'nodes=c1 flags=ignore_jobs' nodecnt=1 nodecnt=2 \
    'nodecnt=1 flags=ignore_jobs' 'nodecnt=2 flags=ignore_jobs'; do
    try "start=now duration=10 users=root $words"
done
try "$soon nodecnt=1"

for words in create 'create thing' 'create reservation' delete 'delete res' 'delete thing=x' 'delete res x'; do
    t "scontrol $words"
done
