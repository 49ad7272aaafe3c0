-- Builds a tower, welds four sails to a hub, and turns the hub with a motor.
if workspace:find("Mill") then return end -- it is still there after a reload or a save

local mill = Instance.new("Model", { name = "Mill" })
local tower = mill:add("Part", { name = "Tower", size = Vector3.new(3, 20, 3), position = Vector3.new(0, 10, 0) })
local hub = mill:add("Part", { name = "Hub", size = Vector3.one, position = Vector3.new(0, 18, 2.5), anchored = false })

for i = 1, 4 do
    local sail = mill:add("Part", {
        name = "Sail", size = Vector3.new(2, 8, 0.3), color = "#f0ead6", anchored = false,
        cframe = hub.cframe * CFrame.angles(0, 0, i * math.pi / 2) * CFrame.new(0, 5, 0),
    })
    mill:add("WeldConstraint", { part0 = hub, part1 = sail })
end

mill:add("HingeConstraint", {
    name = "Axle", part0 = tower, part1 = hub, pivot0 = hub.position - tower.position, axis = Vector3.new(0, 0, 1),
    motorEnabled = true, angularVelocity = 1.5,
})
mill.parent = workspace
