-- Rewrites the script in ARGV[1], so that own_proof.lua sees what Lua does not tell it of.
-- `a == b` becomes `a..__WATCH == __WATCH..b`, and so does every other comparison.
-- In `t[x]` and `#x`, the `x` becomes `__WATCH^x`.
local source = ARGV[1]

-- The end of the comment or string that begins at `at`, if one does.
local function end_of_text(at)
  local level = source:match('^%-%-%[(=*)%[', at) or source:match('^%[(=*)%[', at)
  if level then
    return select(2, source:find(']' .. level .. ']', at, true))
  end
  local quote = source:match('^[\'"]', at)
  if not quote then
    return select(2, source:find('^%-%-[^\r\n]*', at))
  end
  repeat
    at = source:find('[\\' .. quote .. ']', at + 1)
    local is_escape = source:sub(at, at) == '\\'
    at = is_escape and at + 1 or at
  until not is_escape
  return at
end

assert(not source:find('__WATCH', 1, true))
local changes = {['['] = '[__WATCH^(', [']'] = ')]', ['#'] = '#__WATCH^'}
for operator in ('== ~= < <= > >='):gmatch('%S+') do
  changes[operator] = ' ..__WATCH' .. operator .. '__WATCH.. '
end
local parts, at = {}, 1
while at <= #source do
  local last = end_of_text(at) or select(2, source:find('^[=~<>]=', at)) or at
  local token = source:sub(at, last)
  parts[#parts + 1], at = changes[token] or token, last + 1
end
return table.concat(parts)
