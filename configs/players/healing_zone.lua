-- Whoever is inside the spring gains health.
local PER_SECOND = 20
local spring, inside = workspace:find("Spring"), {}

spring.touched:connect(function(other)
    if other:isA("Character") then inside[other] = true end
end)
spring.touchEnded:connect(function(other) inside[other] = nil end)

game.stepped:connect(function(dt)
    for character in pairs(inside) do
        if not character.destroyed then character.health = character.health + PER_SECOND * dt end
    end
end)
