// The Lua half of Script: it makes the table `slurm`, runs the site's script, and returns the function that calls it.
#pragma once

#include <string_view>

namespace slipway::site {

constexpr std::string_view kPreludeName = "slipway";

constexpr std::string_view kPrelude = R"lua(
local script, constants, get, get_recorded, set, set_variable, say, log, to_minutes = ...

-- What scripts for Lua 5.1 count on, which is the version that Debian's Slurm has.
unpack, loadstring, string.gfind = table.unpack, load, string.gmatch
function table.getn(list) return #list end
function math.pow(base, exponent) return base ^ exponent end

-- There, %d takes any number.
local strict_format = string.format
function string.format(pattern, ...)
  local values, position = table.pack(...), 0
  for conversion in string.gmatch(pattern, "%%[-+ #%d.]*(.)") do
    if conversion ~= "%" then position = position + 1 end
    if conversion:find("[cdiouxX]") and math.type(values[position]) == "float" then
      values[position] = math.tointeger(values[position] // 1) or math.maxinteger
    end
  end
  return strict_format(pattern, table.unpack(values, 1, values.n))
end

-- A stray % in a plain message should not cost the user a job.
local function formatted(pattern, ...)
  if select("#", ...) > 0 then return string.format(pattern, ...) end
  return (tostring(pattern):gsub("%%%%", "%%"))
end

-- A code that we lack must still refuse, and nil would let the job in.
slurm = setmetatable(constants, {
  __index = function(_, name) return tostring(name):find("^ESLURM_") and constants.ERROR or nil end,
})
slurm.time_str2mins = to_minutes
function slurm.log_user(...) say(formatted(...)) end
function slurm.user_msg(message) say(tostring(message)) end
function slurm.log_info(...) log(formatted(...), false) end
function slurm.log_error(...) log(formatted(...), true) end
function slurm.log(level, message) if level == 0 then log(tostring(message), false) end end
function slurm.error(message) log(tostring(message), true) end
for _, level in ipairs({"verbose", "debug", "debug2", "debug3", "debug4"}) do
  slurm["log_" .. level] = function() end
end

local function no_jobs() error("Slipway has no slurm.jobs: read squeue's output with io.popen") end
slurm.jobs = setmetatable({}, {__index = no_jobs, __pairs = no_jobs})
slurm.reservations = {}

-- An error names the line of the site's that led to it.
local function locate(problem)
  problem = tostring(problem):gsub("^slipway:%d+: ", "")
  if problem:find("^[^:]+:%d+: ") then return problem end
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sl")
    if frame and frame.currentline > 0 and frame.short_src ~= "slipway" then
      return strict_format("%s:%d: %s", frame.short_src, frame.currentline, problem)
    end
  end
  return "job_submit.lua: " .. problem
end

local function located(action, ...)
  local succeeded, result = xpcall(action, locate, ...)
  if not succeeded then error(result, 0) end
  return result
end

local function environment_of(variables)
  return setmetatable({}, {
    __index = variables,
    __pairs = function() return next, variables end,
    __newindex = function(_, name, value) variables[name] = set_variable(name, value) end,
  })
end

-- The fields of `fixed` hide those that `lookup` finds.
local function view(name, fixed, lookup, change)
  return setmetatable({}, {
    __index = function(_, field) return fixed[field] or lookup(field) end,
    __newindex = function(_, field, value)
      if change and fixed[field] == nil then return change(field, value) end
      if value ~= fixed[field] then error(strict_format("cannot set %s.%s: it is only for reading", name, field)) end
    end,
  })
end

located(script)
if type(slurm_job_submit) ~= "function" then error("job_submit.lua does not define slurm_job_submit", 0) end

return function(fixed, variables, arguments, partitions, reservations, recorded)
  slurm.reservations = reservations
  fixed.environment = environment_of(variables)
  fixed.argc, fixed.argv = #arguments, #arguments > 0 and table.move(arguments, 1, #arguments, 0, {}) or nil
  local job_desc = view("job_desc", fixed, get, set)
  if not recorded then return located(slurm_job_submit, job_desc, partitions, fixed.user_id) end
  if not slurm_job_modify then return slurm.SUCCESS end
  return located(slurm_job_modify, job_desc, view("job_rec", recorded, get_recorded), partitions, fixed.user_id)
end
)lua";

}  // namespace slipway::site
