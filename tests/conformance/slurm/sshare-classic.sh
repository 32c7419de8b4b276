# The classic formula for fair share, before and after some use.
. "$(dirname "$0")/lib.sh"
. "$(dirname "$0")/share-tree"

t 'sshare'
t 'sshare -alm'
use exp
t 'sshare -a -o account,user,partition,normshares,normusage,effectvusage,fairshare,levelfs'
