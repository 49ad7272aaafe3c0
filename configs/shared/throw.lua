-- The action "throw" throws a ball the way the player looks. The thrower sees it at once.
local SPEED, LOB, COOLDOWN_TICKS, LIFE_SECONDS = 70, Vector3.new(0, 40, 0), 30, 4

local function throw(player, character)
    local ball = workspace:add("Part", {
        name = "Ball",
        saved = false, -- the timer that removes it would not outlast a restart
        shape = "sphere", size = Vector3.one, anchored = false, color = "#ff8030",
        restitution = 0.6, restitutionCombine = "max", rollingFriction = 0.05,
        position = character.position + player.look * 2 + Vector3.new(0, 1.5, 0), velocity = player.look * SPEED + LOB,
    })
    ball:setNetworkOwner(player)
    task.delay(LIFE_SECONDS, ball.destroy, ball) -- only the server wakes what waits
end

game:bindToSimulation(function()
    for _, player in ipairs(Players:getPlayers()) do
        local character = player.character
        local ready = character and game.tick >= (character:getAttribute("mayThrowAt") or 0)
        if ready and player:getAction("throw") ~= 0 then
            character:setAttribute("mayThrowAt", game.tick + COOLDOWN_TICKS)
            throw(player, character)
        end
    end
end)
