# What job_submit.lua sees, what it can change, and how the commands pass on its words.
. "$(dirname "$0")/lib.sh"

offer() { # LUA OPTION...
    sbatch --parsable --begin=now+1day --comment="$1" "${@:2}" --wrap true >id
}

shown() { # KEY...
    local key
    for key; do scontrol show job "$(cat id)" | grep -oE "\b$key=[^ ]*" | head -1; done | xargs
}

echo "== what it sees"
look='show(j, "account array_inx contiguous cpus_per_task cpus_per_tres default_account dependency exc_nodes features")
      show(j, "gres licenses mail_type max_nodes mem_per_tres min_cpus min_mem_per_cpu min_mem_per_node min_nodes name")
      show(j, "nice ntasks_per_node num_tasks partition pn_min_cpus pn_min_tmp_disk priority qos req_nodes requeue")
      show(j, "shared std_in std_out time_limit time_min tres_per_job tres_per_node tres_per_task user_id user_name")'
offer "$look"' show(j, "pn_min_memory argc reservation nonesuch") return -1'
offer "$look return -1" -H -N1-2 -n4 -c2 --mem-per-cpu=100 --gres=gpu:1 -t 5 --nice=3 -a 1-5%2 -p normal,short \
    --exclusive -d singleton --mail-type=end,fail --no-requeue -o /tmp/x --tmp=5 -A root -q normal -x c2
offer "$look"' show(j, "pn_min_memory") return -1' --mem=1G -G 2 --cpus-per-gpu=2 --ntasks-per-node=2 \
    --exclusive=user -t UNLIMITED --time-min=3 -w 'c[1-2]' -N2 -C big -J mine
COLOUR=blue offer 'show(j.environment, "COLOUR NONESUCH") show(slurm, "CLUSTER_NAME NO_VAL NO_VAL16 INFINITE")
    show(p.short, "name nodes max_time default_time flag_default priority_tier total_cpus total_nodes state_up")
    show(p.normal, "max_time default_time flag_default max_nodes min_nodes allow_groups qos") return -1'

echo "== what it changes"
offer 'j.partition = "short" j.time_limit = 7 j.name = "renamed" j.admin_comment = "noted" j.shared = 0'
shown Partition TimeLimit JobName Comment AdminComment OverSubscribe
offer 'j.gres = "gpu:1" j.min_mem_per_node = 300 j.nice = slurm.NICE_OFFSET - 5 j.requeue = 0' --mem-per-cpu=100
shown TresPerNode MinMemoryNode Nice Requeue
offer 'j.priority = 0'
shown Priority Reason
offer 'j.priority = 77 j.time_limit = slurm.NO_VAL j.min_cpus = 3' -t 5
shown Priority TimeLimit NumCPUs
sbatch -Q --wait -o out --comment='j.environment.COLOUR = "red" j.script = j.script .. "echo added\n"' \
    --wrap 'echo $COLOUR'
cat out

echo "== what is said"
for order in 'slurm.log_user("one") slurm.log_user("two %d %u", 2.5, 3)' \
    'slurm.user_msg("one\ntwo") return slurm.ERROR' 'return slurm.ESLURM_INVALID_ACCOUNT' \
    'slurm.log_user("no") return slurm.ESLURM_ACCOUNTING_POLICY' 'return 2072' 'return 1' 'return 9999' \
    'slurm.log_user("moved") j.partition = "nowhere"'; do
    offer "$order"
    echo "exit $?"
done
offer 'slurm.log_user("unheard")' --quiet
for command in srun salloc; do
    $command --comment='slurm.log_user("welcome, %s", tostring(j.script))' true 2>&1 | grep welcome
    $command --comment='slurm.log_user("no") return slurm.ESLURM_INVALID_TIME_LIMIT' true
    echo "exit $?"
done
sbatch --test-only --comment='slurm.log_user("no") return slurm.FAILURE' --wrap true

echo "== changes to a job"
offer '' -t 20 -J first
scontrol update job="$(cat id)" timelimit=9 \
    comment='j.name = r.name .. r.time_limit .. "to" .. j.time_limit .. tostring(j.partition) .. r.partition'
shown JobName TimeLimit Comment
scontrol update job="$(cat id)" timelimit=8 comment='return slurm.ESLURM_ACCESS_DENIED' 2>&1 | sed 's/job [0-9]*/job ID/'
shown TimeLimit
scancel --me
