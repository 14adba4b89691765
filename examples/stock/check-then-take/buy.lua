-- KEYS[1] is the stock. ARGV holds the buyer, the quantity and the request.
-- It never oversells, but a request that comes twice orders twice.
local quantity = tonumber(ARGV[2])
if tonumber(redis.call('GET', KEYS[1])) < quantity then
  return 0
end
redis.call('DECRBY', KEYS[1], quantity)
return 1
