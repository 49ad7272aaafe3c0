-- Things to drive into and over, and to push about on the plaza. What was knocked down is put back now and then.
local kit, build_wall, V = require("Kit"), require("Wall"), Vector3.new
local GROUND = 3.8
local ramps = kit.model("Ramps")

for x, degrees in pairs({ [134] = 180, [-126] = 0 }) do
    local place = CFrame.new(x, GROUND + 2, 20) * CFrame.angles(0, math.rad(degrees), 0)
    kit.part(ramps, "Ramp", V(12, 4, 20), place, kit.orange, { shape = "wedge" })
end

local function stack_toys()
    local toys = kit.model("Toys")
    for row = 0, 3 do
        for column = 0, 3 - row do
            kit.part(toys, "Crate", V(3, 3, 3), V(134 + (column + row / 2 - 1.5) * 3.2, GROUND + 1.5 + 3 * row, -28),
                kit.wood, kit.loose, { density = 0.15 })
        end
    end
    for i, look in ipairs({ kit.red, kit.yellow, kit.blue }) do
        kit.part(toys, "Ball", V(4, 4, 4), V(-10 + 7 * i, 6, 112 + i % 2 * 5), look, kit.loose,
            { shape = "sphere", density = 0.1, restitution = 0.7, rollingFriction = 0.02 })
    end
end

while true do
    if not kit.kept("Toys") then stack_toys() end
    build_wall("RoadWall", CFrame.new(14, GROUND, -132) * CFrame.angles(0, math.pi / 2, 0), 5, 4)
    task.wait(90)
end
