-- Keeps the demo lively: crates fall around the windmill, balls roll down the ramp, and the oldest make way.
local function between(low, high)
    return low + (high - low) * math.random()
end

local function drop(folder, every, most, describe)
    local parts = workspace:find(folder):getChildren() -- some are there after a reload or a save
    while true do
        if #parts == most then
            local oldest = table.remove(parts, 1)
            if not oldest.destroyed then oldest:destroy() end
        end
        parts[#parts + 1] = workspace:find(folder):add("Part", describe())
        task.wait(every)
    end
end

task.spawn(drop, "Crates", 0.2, 120, function()
    return {
        name = "Crate",
        anchored = false,
        size = Vector3.new(2, 2, 2) * between(0.8, 1.5),
        position = Vector3.new(between(0, 28), between(45, 60), between(-4, 14)),
        rotation = Vector3.new(between(0, 360), between(0, 360), 0),
        color = Color3.fromHex("#c49a5a"),
        material = "wood",
    }
end)

task.spawn(drop, "Balls", 0.75, 16, function()
    return {
        name = "Ball",
        shape = "sphere",
        anchored = false,
        size = Vector3.new(3, 3, 3),
        position = Vector3.new(-61, 24, between(-6, 6)),
        restitution = 0.5,
        color = Color3.new(between(0.2, 1), between(0.2, 1), between(0.2, 1)),
    }
end)
