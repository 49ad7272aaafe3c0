-- Runs on each player's device. The flashes and sparks are its own, and cost the network nothing.
local function glow(name, place, width)
    local part = workspace:add("Part", {
        name = name, shape = "sphere", size = Vector3.one * width, position = place,
        color = "#ffd873", material = "neon", canCollide = false,
    })
    game:tween(part, { seconds = 0.15 }, { size = Vector3.one * 0.05 }).completed:wait()
    part:destroy()
end

workspace:find("Shot").received:connect(function(gun, hitAt)
    local barrel = gun and gun:find("Barrel")
    if barrel then task.spawn(glow, "Flash", barrel.cframe * Vector3.new(0, 0, -1), 1.2) end
    if hitAt then glow("Spark", hitAt, 0.6) end
end)
