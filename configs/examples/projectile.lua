-- A bullet with no body: each tick a ray covers the stretch that it flies, so nothing is too thin to stop it.
local function shoot(position, velocity)
    for _ = 1, 300 do
        local dt = game.stepped:wait()
        local stretch = (velocity + workspace.gravity * (dt / 2)) * dt
        local hit = workspace:raycast(position, stretch)
        if hit then return hit end
        position, velocity = position + stretch, velocity + workspace.gravity * dt
    end
end

if workspace:find("Mark") then return end -- it is still there after a reload or a save

local hit = shoot(Vector3.new(0, 20, 0), Vector3.new(0, 0, -600))
workspace:add("Part", { name = "Mark", shape = "sphere", size = Vector3.one, position = hit.position, color = "#f00" })
print(hit.instance.name, hit.position.y)
