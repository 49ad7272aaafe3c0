-- Keeps all that the wire can say happening, in rounds of a second. Every name is used once.
local function anywhere(size)
    return Vector3.new(math.random() - 0.5, math.random() - 0.5, math.random() - 0.5) * size
end

local function throw(name, position)
    return workspace:add("Part", { name = name, anchored = false, size = Vector3.new(2, 1, 1.5), position = position,
        rotation = anywhere(360), velocity = anywhere(20), angularVelocity = anywhere(16) })
end

local jumper, lift, land = workspace:find("Jumper"), workspace:find("Lift"), workspace:find("Land")
for round = 1, math.huge do
    local made = { throw("Far" .. round, Vector3.new(300000, 500, -200000)) }
    for i = 1, 12 do made[#made + 1] = throw(("Crate%d-%d"):format(round, i), Vector3.new(5 * i, 12, 0)) end
    local arm = throw("Arm" .. round, made[2].position + Vector3.new(0, 2, 0))
    local weld = arm:add("WeldConstraint", { part0 = made[2], part1 = arm })
    made[#made + 1] = arm
    jumper:teleport(Vector3.new(-20, 1.2, 3 * (round % 5)))
    lift.position = Vector3.new(-40, round % 3, 0)
    lift:setAttribute("odd", round % 2 == 1 and CFrame.new(round, 0.1, -3) or nil)
    lift:setAttribute("round", -round / 7)
    lift.color = Color3.new(math.random(), 0, 1)
    land:sculpt({ x = round % 9, z = 200, radius = 6, strength = 0.5 })
    task.wait(0.5)
    weld:destroy()
    made[3].parent = workspace:find("Shelf")
    task.wait(0.5)
    for _, part in ipairs(made) do task.delay(math.random(), part.destroy, part) end
end
