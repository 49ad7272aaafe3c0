-- Run it with: tumble test
local coin = workspace:find("Coin")
local start = coin.position

local ada = test.join("Ada")
ada:setInput({ move = Vector3.new(0, 0, -1) })
test.waitUntil(function() return ada.player:getAttribute("coins") end)

test.equal(ada.player:getAttribute("coins"), 1)
assert(coin.position ~= start, "the coin should move on")
