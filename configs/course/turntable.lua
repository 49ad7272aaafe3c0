-- A disc that carries whoever is on it, and an arm that sweeps the other way and has to be jumped.
local kit, V = require("Kit"), Vector3.new
local CENTER, DISC_SPIN, ARM_SPIN = V(-40, 7.5, 27), 0.45, -0.8 -- radians a second
local model = kit.model("Turntable")

kit.pillar(model, CENTER - V(0, 0.5, 0), 8)
local disc = kit.part(model, "Disc", V(31, 1, 31), CENTER, kit.round, kit.purple, { kinematic = true })
for i = 1, 8 do
    kit.fix(disc, "Dot", V(4.5, 0.1, 4.5), CFrame.angles(0, i * math.pi / 4, 0) * CFrame.new(11, 0.5, 0), kit.round,
        kit.trim, i % 2 == 0 and kit.white or kit.yellow)
end
local hub = kit.part(model, "Hub", V(3, 5, 3), CENTER + V(0, 3, 0), kit.round, kit.yellow)
for i = 1, 5 do
    kit.fix(hub, "Arm", V(1.4, 2.8, 1.4), CFrame.new(2.8 * i - 0.2, -0.6, 0) * CFrame.angles(0, 0, math.pi / 2),
        kit.round, i % 2 == 0 and kit.white or kit.red)
end

game.stepped:connect(function()
    disc.cframe = CFrame.new(CENTER) * CFrame.angles(0, DISC_SPIN * game.time % (2 * math.pi), 0)
    hub.cframe = CFrame.new(hub.position) * CFrame.angles(0, ARM_SPIN * game.time % (2 * math.pi), 0)
end)
