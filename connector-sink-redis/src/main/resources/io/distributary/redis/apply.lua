#!lua
-- Runs commands if every key is as its guard says. Returns 1, or 0 having changed nothing.
-- The first line makes Redis refuse the whole script while it is full or read-only.
--
-- ARGV: the caller's database; for each of KEYS its database and its guard's kind, field and
-- value; then for each command its key's number, its name, a count, and that many arguments.
local db = ARGV[1]

local function key(number)
  local own = ARGV[4 * number - 2]
  if own ~= db then
    redis.call('SELECT', own)
    db = own
  end
  return KEYS[number]
end

local function holds(name, kind, field, value)
  if kind == 'any' then
    return true
  elseif kind == 'field' then
    return (redis.call('HGET', name, field) or '') == value
  end
  local found = redis.call('TYPE', name).ok
  if kind == 'hash' then
    return found == 'hash' or found == 'none'
  end
  return found == 'string' and redis.call('GET', name) == value
end

for number = 1, #KEYS do
  if not holds(key(number), unpack(ARGV, 4 * number - 1, 4 * number + 1)) then
    return 0
  end
end

local at = 4 * #KEYS + 2
while ARGV[at] do
  local name, command, last = key(tonumber(ARGV[at])), ARGV[at + 1], at + 2 + ARGV[at + 2]
  if command ~= 'HSET-IF-EXISTS' then
    redis.call(command, name, unpack(ARGV, at + 3, last))
  elseif redis.call('EXISTS', name) == 1 then
    redis.call('HSET', name, unpack(ARGV, at + 3, last))
  end
  at = last + 1
end
return 1
