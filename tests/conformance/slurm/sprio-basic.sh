# What sprio and sshare say where jobs run in the order of their submission.
. "$(dirname "$0")/lib.sh"

submit A '--begin=now+1hour --wrap true'
t 'sprio'
t 'sprio -w'
t 'sshare'
