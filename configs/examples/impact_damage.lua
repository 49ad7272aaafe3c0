-- Every blow above a safe speed costs health, and a vase without any shatters.
local SAFE_SPEED, DAMAGE_PER_SPEED = 30, 1.5

for _, vase in ipairs(workspace:find("Vases"):getChildren()) do
    vase.impact:connect(function(impact)
        local speed = math.abs(impact.relativeVelocity:dot(impact.normal))
        if speed <= SAFE_SPEED then return end
        local health = math.max(0, vase:getAttribute("health") - (speed - SAFE_SPEED) * DAMAGE_PER_SPEED)
        vase:setAttribute("health", health)
        print(vase.name, health)
        if health == 0 then vase:destroy() end
    end)
end
