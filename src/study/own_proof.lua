-- Proves that acquire.lua takes one path for every buyer and at every moment, in one of two cases:
-- while the lock's key exists and does not name the buyer, and then it also writes nothing;
-- or with any keys at all, until it writes or reads the clock.
--
-- The script is run with an *unknown* in place of each value that we do not have: its arguments,
-- and most replies. Whatever could tell two buyers or two moments apart raises an error, which
-- means "not proven". An unknown that is *steady* is the same for all, as the TTL is. The script
-- may compare that, and then both outcomes are tried.
--
-- KEYS: the script, from own_watch.lua; the key's type; the case ('exists', 'expires' or 'any');
-- which replies all mean no ('', 'number' or 'number string'); how many of ARGV are its KEYS.
-- ARGV: the words of its call, with their placeholders.
-- Returns 1, or 2 if the script looks for its caller's name in the key.
local source, key_type, case, always_no = unpack(KEYS)
local key_count = tonumber(KEYS[5])

local MOST_PATHS, LONGEST_OWNER = 256, 22
local END_OF_PATH = {}
local looks_for_name = false

---- Unknowns ----

-- What is known of each: its `type`, whether it `varies`, whether it `is_numeric`, its `least`
-- value, and its `role`: the lock's 'key', text 'stored' there or its 'start', the 'owner', or a
-- longer 'name' that holds the owner.
local facts, Unknown = {}, {}

local function unknown(fact)
  local value = setmetatable({}, Unknown)
  facts[value] = fact
  return value
end

local function unknown_number(varies, least)
  return unknown{type = 'number', is_numeric = true, varies = varies, least = least}
end

local function type_of(value)
  return facts[value] and facts[value].type or type(value)
end

local function role_of(value)
  return facts[value] and facts[value].role
end

local function varies(value)
  return facts[value] and facts[value].varies
end

local function is_word(value)
  return type_of(value) == 'string' or type_of(value) == 'number'
end

local function is_name(value)
  return role_of(value) == 'owner' or role_of(value) == 'name'
end

local function any(test, ...)
  for i = 1, select('#', ...) do
    if test((select(i, ...))) then
      return true
    end
  end
  return false
end

local function is_unknown(value)
  return facts[value] ~= nil
end

local function known(value)
  assert(not facts[value])
  return value
end

-- Such text may be a number at one moment, and cause an error at another.
local function is_doubtful_number(value)
  return varies(value) and not facts[value].is_numeric and not is_name(value)
end

local function calculate(...)
  assert(not any(is_doubtful_number, ...))
  return unknown_number(any(varies, ...))
end

for operator in ('add sub mul div mod pow unm'):gmatch('%a+') do
  Unknown['__' .. operator] = calculate
end

local function join(a, b)
  assert(is_word(a) and is_word(b))
  -- A digit after "buyer-1.1" would make it another buyer's name.
  local keeps_name = is_name(b) or is_name(a) and type(b) == 'string' and b:find('^%D')
  return unknown{type = 'string', varies = any(varies, a, b), role = keeps_name and 'name'}
end

---- Comparisons ----

-- The outcomes of this path's comparisons of steady unknowns, and how many it has used.
local outcomes, used = {}, 0

local function try_both(a, b)
  assert(not any(varies, a, b) and used < MOST_PATHS)
  used = used + 1
  outcomes[used] = outcomes[used] or false
  return outcomes[used]
end

local function has_next_path()
  while outcomes[#outcomes] do
    outcomes[#outcomes] = nil
  end
  if #outcomes == 0 then
    return false
  end
  outcomes[#outcomes], used = true, 0
  return true
end

local function is_surely_above(value, number, or_equal)
  local least = type_of(value) == 'number' and facts[value] and facts[value].least
  return least and type(number) == 'number' and (least > number or or_equal and least == number)
end

local function is_name_and_stored(a, b)
  return is_name(a) and role_of(b) == 'stored' or role_of(a) == 'owner' and role_of(b) == 'start'
end

local function are_equal(a, b)
  if not any(is_unknown, a, b) then
    return a == b
  end
  if is_name_and_stored(a, b) or is_name_and_stored(b, a) then
    looks_for_name = true
    return false
  end
  if type_of(a) ~= type_of(b) or is_surely_above(a, b) or is_surely_above(b, a) then
    return false
  end
  return try_both(a, b)
end

local function is_below(a, b, or_equal)
  if type_of(a) ~= type_of(b) then
    error(END_OF_PATH) -- it is an error for every buyer
  elseif not any(is_unknown, a, b) then
    return a < b or or_equal and a <= b
  elseif is_surely_above(b, a, or_equal) then
    return true
  elseif is_surely_above(a, b, not or_equal) then
    return false
  end
  return try_both(a, b)
end

-- `a..WATCH == WATCH..b` puts each side in a Box, and Lua tells us when it compares two of those.
local Box, Watch = {}, {}
local WATCH = setmetatable({}, Watch)

local function is_box(value)
  return getmetatable(value) == Box
end

local function concatenate(a, b)
  if rawequal(a, WATCH) then
    assert(not is_box(b)) -- as in `a == b == c`
    return setmetatable({b}, Box)
  elseif rawequal(b, WATCH) then
    return setmetatable({a}, Box)
  elseif is_box(b) then
    return setmetatable({a .. b[1]}, Box)
  end
  return join(a, b)
end

Unknown.__concat, Box.__concat, Watch.__concat = concatenate, concatenate, concatenate
function Box.__eq(a, b) return are_equal(a[1], b[1]) end
function Box.__lt(a, b) return is_below(a[1], b[1], false) end
function Box.__le(a, b) return is_below(a[1], b[1], true) end
function Watch.__pow(_, value) return known(value) end

---- Redis, while the key exists ----

local function stored_text()
  return unknown{type = 'string', varies = true, role = 'stored'}
end

local function gives(reply)
  return function() return reply end
end

local function lacks_member(reply)
  return function(member)
    assert(is_name(member))
    looks_for_name = true
    return reply
  end
end

local function member_count()
  return unknown_number(true, 1)
end

local function time_to_live()
  return unknown_number(true, case == 'expires' and 0 or -1)
end

local function options_of_set(...)
  local options, given, i = {...}, {}, 1
  while options[i] do
    local option = known(options[i]):lower()
    given[option], i = true, i + 1
    if option == 'px' or option == 'ex' then
      assert(not varies(options[i]))
      i = i + 1
    else
      assert(option == 'nx' or option == 'get')
    end
  end
  return given
end

local function set(_, ...)
  local given = options_of_set(...)
  assert(given.nx and (key_type == 'string' or not given.get))
  return given.get and stored_text() or false
end

local function get_range(first, last)
  assert(first == 0 and last % 1 == 0 and last >= LONGEST_OWNER - 1 and last < 1e9)
  return unknown{type = 'string', varies = true, role = 'start'}
end

-- Each has the number of its words after the key, the type that it needs, and its reply.
local commands = {
  set = {nil, nil, set},
  setnx = {1, nil, gives(0)},
  msetnx = {1, nil, gives(0)},
  exists = {0, nil, gives(1)},
  type = {0, nil, function() return key_type ~= '' and {ok = key_type} or error() end},
  pttl = {0, nil, time_to_live},
  ttl = {0, nil, time_to_live},
  get = {0, 'string', stored_text},
  getrange = {2, 'string', get_range},
  hexists = {1, 'hash', lacks_member(0)},
  hget = {1, 'hash', lacks_member(false)},
  hlen = {0, 'hash', member_count},
  sismember = {1, 'set', lacks_member(0)},
  scard = {0, 'set', member_count},
  zscore = {1, 'zset', lacks_member(false)},
  zcard = {0, 'zset', member_count},
  llen = {0, 'list', member_count},
}

local function clock_text()
  return unknown{type = 'string', is_numeric = true, varies = true}
end

local function call_with_key(name, ...)
  if name == 'time' and select('#', ...) == 0 then
    return {clock_text(), clock_text()}
  end
  local count, needed_type, reply = unpack(commands[name], 1, 3)
  assert(role_of((...)) == 'key' and not any(function(word) return not is_word(word) end, ...))
  assert((not count or select('#', ...) == count + 1) and (needed_type or key_type) == key_type)
  return reply(select(2, ...))
end

---- Redis, with any keys ----

local function is_among(names, name)
  return name:find('^%l+$') and (' ' .. names .. ' '):find(' ' .. name .. ' ')
end

-- A path ends where the model is sure to note a write, or a look at the clock.
local function call_with_any_keys(name, key, ...)
  local given = name == 'set' and options_of_set(select(2, ...)) or {}
  if given.nx or name == 'setnx' then
    assert(not varies(key) and not given.get)
    return try_both() and error(END_OF_PATH) or name == 'setnx' and 0
  elseif is_among('set setex psetex hset hmset hincrby incr lpush rpush time', name) then
    error(END_OF_PATH)
  end
  assert(not any(varies, key, ...))
  if is_among('pttl ttl', name) then
    return try_both() and -1 or try_both() and -2 or error(END_OF_PATH)
  elseif is_among('get hget lindex zscore', name) then
    return try_both() and unknown{type = 'string'}
  end
  assert(is_among('exists hexists hlen llen scard sismember strlen zcard zcount', name))
  return unknown_number(false, 0)
end

local function call(name, ...)
  return (case == 'any' and call_with_any_keys or call_with_key)(known(name):lower(), ...)
end

-- A script that caught a command's error would take a path that we have not seen.
local function protected_call(name, ...)
  assert(case ~= 'any' and known(name):lower() ~= 'set')
  return call(name, ...)
end

---- The script's globals ----

-- `instead` is called if an argument is unknown. Without it, nothing is then proven.
local function guarded(func, instead)
  return function(...)
    return (any(is_unknown, ...) and assert(instead) or func)(...)
  end
end

local function library(original, names, instead)
  local copy = {}
  for name in names:gmatch('%S+') do
    copy[name] = guarded(original[name], instead and instead[name])
  end
  return setmetatable(copy, {__index = error})
end

local strings = library(string, 'byte char find format gmatch gsub len lower match rep sub upper', {
  format = function(...)
    assert(not varies((...)) and not any(is_doubtful_number, ...))
    return unknown{type = 'string', varies = any(varies, ...)}
  end,
  sub = function(text, first, last)
    assert(role_of(text) == 'owner' and first == 1 and last >= LONGEST_OWNER and last < 1e9)
    return text
  end,
})

function Unknown.__index(_, name)
  return strings[name]
end

local function to_text(value)
  assert(is_word(value) or not value or value == true) -- naming a table changes the interpreter
  return type_of(value) == 'string' and value or is_word(value) and '' .. value or tostring(value)
end

local function to_number(value, base)
  local fact = facts[value]
  assert(not base)
  return (fact.is_numeric or try_both(value)) and unknown_number(fact.varies, fact.least) or nil
end

local globals = {
  __WATCH = WATCH, assert = assert, error = error, ipairs = ipairs, pairs = pairs, select = select,
  unpack = unpack, type = type_of, tostring = to_text, tonumber = guarded(tonumber, to_number),
  string = strings,
  table = setmetatable({insert = table.insert, concat = table.concat}, {__index = error}),
  math = library(math, 'abs ceil floor max min', {
    abs = calculate, ceil = calculate, floor = calculate, max = calculate, min = calculate}),
  redis = library(redis, 'error_reply status_reply replicate_commands'),
}
globals.redis.call, globals.redis.pcall = call, protected_call
setmetatable(globals, {__index = error, __newindex = error})

---- The proof ----

local function argument(word)
  if word == '{key}' or word == '{owner}' then
    return unknown{type = 'string', varies = word == '{owner}', role = word:sub(2, -2)}
  elseif word:find('^{ttl_m?s}$') then
    return unknown{type = 'string', is_numeric = true}
  elseif word:find('{owner}[^%d{]') or word:find('{owner}$') then
    return unknown{type = 'string', varies = true, role = 'name'}
  elseif word:find('{') then
    return unknown{type = 'string', varies = word:find('{owner}')}
  end
  return word
end

-- Whether the reply means the same to every buyer.
local function is_one_answer(reply)
  if type_of(reply) == 'table' then
    return not any(is_unknown, reply.ok, reply.err)
  end
  return not varies(reply) or always_no:find(type_of(reply))
end

local script = confine(assert(loadstring(source)), globals)
for _ = 1, MOST_PATHS do
  local keys, args = {}, {}
  for i, word in ipairs(ARGV) do
    table.insert(i <= key_count and keys or args, argument(word))
  end
  rawset(globals, 'KEYS', keys)
  rawset(globals, 'ARGV', args)
  local has_returned, reply = pcall(script)
  assert(has_returned and is_one_answer(reply) or reply == END_OF_PATH)
  if not has_next_path() then
    return looks_for_name and 2 or 1
  end
end
