-- Everyone is hurt twice a second, but not in their first three seconds.
local SHIELD_SECONDS = 3

Players.spawned:connect(function(player)
    local shield = player.character:add("ForceField")
    task.wait(SHIELD_SECONDS)
    if not shield.destroyed then shield:destroy() end
end)

while true do
    task.wait(0.5)
    for _, player in ipairs(Players:getPlayers()) do
        if player.character then player.character:takeDamage(50) end
    end
end
