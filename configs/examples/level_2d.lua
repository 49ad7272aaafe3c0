-- A flat level: a ball runs right, collects coins, and is thrown over the gap by a spring. Depth only orders drawing.
local SPEED, JUMP = 25, 70
local hero = workspace:find("Hero")
local coins = 0

for _, coin in ipairs(workspace:find("Coins"):getChildren()) do
    coin.touched:connect(function()
        coins = coins + 1
        coin:destroy()
    end)
end

workspace:find("Spring").touched:connect(function(other) other.velocity = Vector3.new(SPEED, JUMP, 0) end)

local running = game.stepped:connect(function() hero.velocity = Vector3.new(SPEED, hero.velocity.y, 0) end)

workspace:find("Goal").touched:wait()
running:disconnect()
hero.anchored = true
print("finished with " .. coins .. " coins")
