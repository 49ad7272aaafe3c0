-- The action "dash" throws a character the way it faces, at most once a second.
local SPEED, TICKS, COOLDOWN_TICKS = 70, 10, 60

game:bindToSimulation(function()
    for _, player in ipairs(Players:getPlayers()) do
        local character = player.character
        if character then
            local since = game.tick - (character:getAttribute("dashedAt") or -COOLDOWN_TICKS)
            if since >= COOLDOWN_TICKS and player:getAction("dash") ~= 0 then
                character:setAttribute("dashedAt", game.tick)
                since = 0
            end
            if since < TICKS then character:setVelocity(character.facing * SPEED) end
        end
    end
end)
