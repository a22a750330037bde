-- Changes keys of one shard, if the shard's copy of the state is as the caller expects.
--
-- ARGV has three lists, each after its length: the names of all copies of the state; fields and
-- their expected texts, in turns; and the field names of a usual row. Next is when a usual row
-- expires, or -1. Then come the changes:
--   a usual row: its key, 'row', and a value for each field name
--   any other:   its key, the number of arguments that follow, its guard's kind, field and value
--                (the kind alone for 'any'), and its commands
--
-- Returns 'fenced' or 'no-copy', having changed nothing. Or else two lists of changes, counted
-- from 0: those whose guard failed, and those whose key is on another node.
local ARGV, redis = ARGV, redis -- Locals are read faster than globals.

local function message(failure)
  return type(failure) == 'table' and failure.err or tostring(failure)
end

local function is_elsewhere(failure)
  return string.find(message(failure), 'non local key', 1, true) ~= nil
end

local copy
for number = 2, 1 + ARGV[1] do
  local found = redis.pcall('EXISTS', ARGV[number])
  if found == 1 then
    copy = ARGV[number]
    break
  elseif found ~= 0 and not is_elsewhere(found) then
    return found
  end
end
if not copy then
  return 'no-copy'
end

local at = 3 + ARGV[1]
for _ = 1, ARGV[at - 1] / 2 do
  if not holds(copy, 'field', ARGV[at], ARGV[at + 1]) then
    return 'fenced'
  end
  at = at + 2
end

local width, row = tonumber(ARGV[at]), {}
for column = 1, width do
  row[2 * column - 1], row[2 * column] = ARGV[at + column], ''
end
local expiry = ARGV[at + width + 1] ~= '-1' and ARGV[at + width + 1]
at = at + width + 2

local function put_row(name, from)
  for column = 1, width do
    row[2 * column] = ARGV[from + column - 1]
  end
  redis.call('UNLINK', name)
  redis.call('HSET', name, unpack(row))
  if expiry then
    redis.call('PEXPIREAT', name, expiry)
  end
  return true
end

local function change(name, from, after)
  if ARGV[from] == 'any' then
    from = from + 1
  elseif holds(name, unpack(ARGV, from, from + 2)) then
    from = from + 3
  else
    return false
  end
  while from < after do
    from = run(name, from)
  end
  return true
end

local declined, elsewhere, number = {}, {}, 0
while ARGV[at] do
  local is_row = ARGV[at + 1] == 'row'
  local after = at + 2 + (is_row and width or ARGV[at + 1])
  local ran, result = pcall(is_row and put_row or change, ARGV[at], at + 2, after)
  if not ran and not is_elsewhere(result) then
    return redis.error_reply(message(result))
  elseif not ran then
    elsewhere[#elsewhere + 1] = number
  elseif not result then
    declined[#declined + 1] = number
  end
  at, number = after, number + 1
end
return {declined, elsewhere}
