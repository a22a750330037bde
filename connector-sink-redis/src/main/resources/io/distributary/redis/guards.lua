-- Whether a key is as a guard says. The kinds are those of KeyChange.Guard.
local function holds(name, kind, field, value)
  if kind == 'any' then
    return true
  elseif kind == 'field' then
    return (redis.call('HGET', name, field) or '') == value
  end
  local found = redis.call('TYPE', name).ok
  if kind ~= 'string' then
    return found == kind or found == 'none'
  end
  return found == 'string' and redis.call('GET', name) == value
end

-- Runs the command that starts at ARGV[at]: its name, a count, and that many arguments for after
-- the key. Returns where the next one starts.
local function run(name, at)
  local command, last = ARGV[at], at + 1 + ARGV[at + 1]
  if command ~= 'HSET-IF-EXISTS' then
    redis.call(command, name, unpack(ARGV, at + 2, last))
  elseif redis.call('EXISTS', name) == 1 then
    redis.call('HSET', name, unpack(ARGV, at + 2, last))
  end
  return last + 1
end
