-- Each door drops a moment after it is stepped on, and its hinge's servo then shuts it again. Keep running.
local kit, V = require("Kit"), Vector3.new
local WARNING, OPEN = 0.75, 1.5 -- seconds
local model = kit.model("Trapdoors")

local frame = kit.part(model, "Frame", V(1, 1.6, 34), V(43.4, 25.5, -37), kit.steel)
kit.part(model, "Landing", V(9.8, 1, 6), V(48, 25.5, -23), kit.white)
kit.pillar(model, V(48, 25, -23), 4)

for i = 1, 3 do
    local door = kit.part(model, "Door", V(8, 0.6, 8.8), V(48, 25.7, -58.2 + 9.1 * i), kit.yellow, kit.loose)
    local hinge = model:add("HingeConstraint", {
        part0 = frame, pivot0 = door.position - V(4, 0, 0) - frame.position, part1 = door, pivot1 = V(-4, 0, 0),
        axis = V(0, 0, 1), servoEnabled = true, motorMaxTorque = 1e7,
    })
    task.spawn(function()
        while true do
            if door.touched:wait():isA("Character") then
                door.color = kit.red.color
                task.wait(WARNING)
                hinge.targetAngle, hinge.servoSpeed = -88, 8
                task.wait(OPEN)
                hinge.targetAngle, hinge.servoSpeed = 0, 3
                task.wait(0.6)
                door.color = kit.yellow.color
            end
        end
    end)
end
