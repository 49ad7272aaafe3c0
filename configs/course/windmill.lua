-- The way leads through the mill, whose sails pass in front of its door. A hinge's motor turns them.
local kit, V = require("Kit"), Vector3.new
local DOOR = V(30, 26, -60)

local function arm_sails(mill)
    for _, part in ipairs(mill:getChildren()) do
        if part.name == "Sail" then kit.knocks(part, 36) end
    end
end

if kit.kept("Windmill") then return arm_sails(kit.kept("Windmill")) end
local model = kit.model("Windmill")

kit.part(model, "Walk", V(28, 1, 6), V(28, 25.5, -60), kit.wood)
kit.pillar(model, DOOR - V(0, 1.5, 0), 11)
kit.part(model, "Base", V(15, 1.2, 15), DOOR - V(0, 0.9, 0), kit.round, kit.timber)
for side = -1, 1, 2 do kit.part(model, "Wall", V(8, 9, 2.2), DOOR + V(0, 4, side * 4.1), kit.white) end
kit.part(model, "Gallery", V(14, 0.8, 14), DOOR + V(0, 8.9, 0), kit.round, kit.timber)
local tower = kit.part(model, "Tower", V(11, 12, 11), DOOR + V(0, 15, 0), kit.round, kit.white)
kit.part(model, "Roof", V(13.5, 9, 13.5), DOOR + V(0, 25.5, 0), kit.red, { shape = "cone" })
kit.part(model, "Shaft", V(1.2, 4, 1.2), CFrame.new(DOOR + V(-6.5, 18, 0)) * CFrame.angles(0, 0, math.pi / 2),
    kit.round, kit.trim, kit.timber)

local hub = kit.part(model, "Hub", V(2.6, 2.6, 2.6), DOOR + V(-8.6, 18, 0), kit.red, kit.loose, { shape = "sphere" })
for i = 1, 4 do
    local turn = CFrame.angles(i * math.pi / 2, 0, 0)
    kit.fix(hub, "Spar", V(0.6, 16.6, 0.6), turn * CFrame.new(0, 8.8, 0), kit.timber)
    kit.fix(hub, "Sail", V(0.3, 12.5, 4.2), turn * CFrame.new(0, 10.4, 2.2), kit.white)
end
model:add("HingeConstraint", {
    name = "Axle", part0 = tower, part1 = hub, pivot0 = hub.position - tower.position, axis = V(1, 0, 0),
    motorEnabled = true, angularVelocity = 0.8, motorMaxTorque = 5e6,
})
arm_sails(model)
