-- The comment of a request is Lua, which is run with job_desc as j, part_list as p and job_rec as r.
function show(record, names)
  local words = {}
  for name in names:gmatch("%S+") do
    local value = record[name]
    words[#words + 1] = name .. "=" .. (value == slurm.NO_VAL64 and "NO_VAL64" or tostring(value))
  end
  slurm.log_user("%s", table.concat(words, " "))
end

local function obey(j, p, r)
  local order = loadstring("local j, p, r = ... " .. (j.comment or ""))
  j.comment = "seen"
  return order(j, p, r) or slurm.SUCCESS
end

function slurm_job_submit(job_desc, part_list, submit_uid)
  return obey(job_desc, part_list)
end

function slurm_job_modify(job_desc, job_rec, part_list, modify_uid)
  return obey(job_desc, part_list, job_rec)
end
