-- Builds the globals that a script sees: what Redis 7.0 gives it, read-only, and no more.
-- It runs once in each new state. `host` holds the functions of sandbox.c.
local host, redis, cjson, bit = ...

local READ_ONLY = 'Attempt to modify a readonly table'
local views = {}

local function refuse_write()
  error(READ_ONLY, 2)
end

-- An empty table through which `contents` can be read, but not changed.
local function read_only(contents)
  local view = setmetatable({}, {__index = contents, __newindex = refuse_write, __metatable = false})
  views[view] = contents
  return view
end

-- Reading one of these names ends the run, with the advice to use a real server.
local function lacking(prefix, names, otherwise)
  local lacked = {}
  for name in names:gmatch('%S+') do
    lacked[name] = true
  end
  return {__index = function(_, name)
    if lacked[name] then
      host.lack(prefix .. name)
    elseif otherwise then
      error(otherwise:format(tostring(name)), 2)
    end
  end}
end

setmetatable(redis, lacking('redis.', [[setresp set_repl acl_check_cmd breakpoint debug
  REDIS_VERSION REDIS_VERSION_NUM REPL_ALL REPL_AOF REPL_NONE REPL_REPLICA REPL_SLAVE]]))

-- A setting of cjson's outlives the script that made it, so the state must not outlive the sale.
for name, setting in pairs(cjson) do
  if name:find('_%a+') and type(setting) == 'function' then
    cjson[name] = host.altering(setting)
  end
end
cjson.encode = host.measuring(cjson.encode)
cjson.new = nil
setmetatable(cjson, lacking('cjson.', 'new'))

math.random, math.randomseed = host.random, host.randomseed
string.format = host.writing_integers(string.format)
table.insert = host.refusing_views(table.insert, views)
getmetatable('').__metatable = read_only({__index = read_only(string)})

local function no_garbage()
  return 0
end

local globals = {
  redis = read_only(redis), cjson = read_only(cjson), bit = read_only(bit),
  string = read_only(string), table = read_only(table), math = read_only(math),
  coroutine = read_only(coroutine),

  assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs, next = next,
  pairs = pairs, rawequal = rawequal, rawget = rawget, select = select,
  setmetatable = setmetatable, type = type, unpack = unpack, xpcall = xpcall,
  _VERSION = _VERSION,

  rawset = host.refusing_views(rawset, views),
  pcall = host.pcall,
  tonumber = host.reading_integers(tonumber),
  loadstring = host.loadstring,
  tostring = host.hiding_addresses(tostring, setmetatable({}, {__mode = 'k'})),
  -- The true size of the heap would depend on earlier sales.
  collectgarbage = no_garbage, gcinfo = no_garbage,
}
globals._G = read_only(globals)
setmetatable(globals, lacking('', 'cmsgpack struct load',
                              "Script attempted to access nonexistent global variable '%s'"))

return globals, globals._G
