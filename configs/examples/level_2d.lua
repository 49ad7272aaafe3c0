-- A flat level: run right, collect coins, and let the spring throw you over the gap. Depth only orders drawing.
-- A ball shows the way, and then players may try: examples/love is a client for them.
local SPEED, JUMP = 25, 70
local hero, coins = workspace:find("Hero"), workspace:find("Coins")

local function count(runner, what) runner:setAttribute(what, (runner:getAttribute(what) or 0) + 1) end

-- A taken coin waits in storage, where a save keeps it.
for _, coin in ipairs(storage:getChildren()) do coin.parent = coins end

for _, coin in ipairs(coins:getChildren()) do
    coin.touched:connect(function(runner)
        if coin.parent ~= coins then return end
        count(runner, "coins")
        coin.parent = storage
        task.wait(1)
        coin.parent = coins
    end)
end

workspace:find("Spring").touched:connect(function(runner) runner.velocity = Vector3.new(SPEED, JUMP, 0) end)

local running = game.stepped:connect(function() hero.velocity = Vector3.new(SPEED, hero.velocity.y, 0) end)

workspace:find("Goal").touched:connect(function(runner)
    if runner == hero then
        running:disconnect()
        hero.anchored, hero.canCollide, hero.canTouch = true, false, false
    else
        count(runner, "laps")
        runner:teleport(Vector3.new(0, 2.5, 0))
    end
    print("finished with " .. (runner:getAttribute("coins") or 0) .. " coins")
end)
