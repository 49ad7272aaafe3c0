-- Whoever reaches the coin scores, and the coin moves on.
local coin = workspace:find("Coin")
Players.sharedAttributes = { "coins" } -- so that the page can show them

coin.touched:connect(function(other)
    local player = Players:getPlayerFromCharacter(other)
    if not player then return end
    local coins = (player:getAttribute("coins") or 0) + 1
    player:setAttribute("coins", coins)
    print(player.name .. " has " .. coins)
    local angle = math.atan(coin.position.z, coin.position.x) + 1 + 4 * math.random()
    coin:teleport(Vector3.new(15 * math.cos(angle), 3, 15 * math.sin(angle)))
end)
