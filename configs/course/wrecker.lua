-- A wall bars the way to the finish. The button lets go of a wrecking ball; later all is put back.
local kit, build_wall, V = require("Kit"), require("Wall"), Vector3.new
local FOOT, HOOK, LENGTH, REBUILD_SECONDS = V(48, 6, 88), V(48, 37, 86), 26, 9
local HELD = HOOK + V(0, -math.cos(1.2), -math.sin(1.2)) * LENGTH
local model = kit.model("Wrecker")

kit.part(model, "Walk", V(9, 1, 32), V(48, 5.5, 84), kit.stone)
kit.pillar(model, V(48, 5, 84), 5)
kit.part(model, "Plinth", V(4.4, 0.3, 4.4), V(48, 6.1, 72), kit.round, kit.steel)
local button = kit.part(model, "Button", V(3.4, 0.6, 3.4), V(48, 6.3, 72), kit.round, kit.red, { material = "neon" })
local beam = kit.gantry(model, HOOK, 24, kit.orange)
local ball = kit.part(model, "Ball", V(7, 7, 7), HELD, kit.steel, { shape = "sphere", density = 6 })
model:add("RopeConstraint", { part0 = beam, part1 = ball, length = LENGTH })

local function is_crowded()
    for _, player in ipairs(Players:getPlayers()) do
        if player.character and player.character.position:distanceTo(FOOT + V(0, 2.5, 0)) < 5 then return true end
    end
    return false
end

while true do
    build_wall("Wall", CFrame.new(FOOT), 5, 6)
    button.color = kit.red.color
    repeat until button.touched:wait():isA("Character")
    button.color, ball.canCollide, ball.anchored = kit.teal.color, true, false
    task.wait(1.3)
    -- The winch takes it back by way of the hook, over the heads of the runners.
    ball.anchored, ball.canCollide = true, false
    game:tween(ball, { seconds = 3, easing = "sineInOut" }, { position = { HOOK - V(0, 7, 0), HELD } })
    task.wait(REBUILD_SECONDS)
    for _ = 1, 10 do
        if is_crowded() then task.wait(0.5) end
    end
end
