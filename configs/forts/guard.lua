-- A guard stands at its post, and goes for the nearest foe who comes near that.
local combat = require("combat")
local guard, SIGHT, REACH, DAMAGE = script.parent, 35, 4.5, 15
local side, post = guard:getAttribute("side"), guard.position

local function nearestFoe()
    for _, found in ipairs(workspace:getPartsInRadius(post, SIGHT, { hitCharacters = true })) do
        if combat.isFoe(found, side) then return found end
    end
end

combat.fallWhenDead(guard)
local chased
while task.wait(0.4) and guard.health > 0 do
    local foe = nearestFoe()
    if foe ~= chased then
        if foe then guard:follow(foe, REACH / 2) else guard:walkTo(post) end
        chased = foe
    end
    local isNear = foe and foe.position:distanceTo(guard.position) < REACH
    if isNear and combat.swing(guard) and not foe.destroyed then combat.hurt(foe, side, DAMAGE) end
end
