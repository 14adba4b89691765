-- Copies the keys that match ARGV[1]. Returns the time in ms, the copy as text for restore_keys.lua,
-- and for each key its name, a digest of its value, and when it expires (0 for never).
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local copy, keys = {}, {}
for _, key in ipairs(redis.call('KEYS', ARGV[1])) do
  local value, left = redis.call('DUMP', key), redis.call('PTTL', key)
  if value then
    local expiry = left < 0 and 0 or now + left
    table.insert(copy, {key, string.format('%.0f', expiry), value})
    table.insert(keys, {key, redis.sha1hex(value), expiry})
  end
end
return {now, cjson.encode(copy), keys}
