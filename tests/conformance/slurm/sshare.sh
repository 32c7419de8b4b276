# Fair Tree, before and after some use, and sshare's options.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/share-tree"

t 'sshare'
t 'sshare -alm'
t 'sshare -lP -A exp'
t 'sshare -Up'
t 'sshare -U -o acc%5,user%-8,cluster,raw,norm,e,f%7,l,g,p,grptresraw%40 -o rawusage%3'
t 'sshare -M linux -hU'
t 'sshare --helpformat'
t 'sshare -o foo'
t 'sshare -x'
names='-nP -o account,user,partition'
t 'sshare $names -Ua'
t 'sshare $names -A physics -a'
t 'sshare $names -A EXP,chem -u nobody'
t 'sshare $names -u 65534,sys -U'
t 'sshare $names -u nosuch'
t 'sshare $names -A nosuch'
t 'sshare $names -a -u sys'
t 'other sshare $names'

use exp
t 'sshare -a -o account,user,partition,normshares,normusage,effectvusage,fairshare,levelfs'
at_exit 'scontrol update NodeName=c[1-2] State=RESUME'
scontrol update NodeName=c[1-2] State=DRAIN Reason=test
submit A '-A exp --wrap true'
submit B '-A physics --wrap true'
submit C '--wrap true'
t 'sprio -o "%.5i %Y %F %f" | norm 1'
t 'squeue -o "%.5i %a %Q"'
