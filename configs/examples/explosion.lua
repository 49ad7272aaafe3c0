-- After a second, throws whatever the blast can reach: the nearer, the harder. Walls give shelter.
local RADIUS, IMPULSE = 20, 700
local bomb = workspace:find("Bomb")
if not bomb then return end -- it went off before a reload or a save

task.wait(1)
local center = bomb.position
bomb:destroy()

for _, part in ipairs(workspace:getPartsInRadius(center, RADIUS)) do
    local hit = not part.anchored and workspace:raycast(center, part.position - center)
    if hit and hit.instance == part then
        local away = ((hit.position - center).unit + Vector3.new(0, 0.5, 0)).unit
        part:applyImpulse(away * IMPULSE * (1 - hit.distance / RADIUS))
    end
end
