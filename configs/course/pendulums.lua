-- Two balls swing on ropes across a narrow walk.
local kit, V = require("Kit"), Vector3.new
local LENGTH, SWING = 30, math.rad(32)

local function build()
    local model = kit.model("Pendulums")
    kit.part(model, "Walk", V(5, 1, 32), V(48, 5.5, 40), kit.wood)
    for z, side in pairs({ [33] = 1, [47] = -1 }) do
        local beam = kit.gantry(model, V(48, 39.5, z), 42, kit.blue)
        local start = beam.position + V(side * math.sin(SWING), -math.cos(SWING), 0) * LENGTH
        -- Weaker gravity gives a slower swing, which a player can time.
        local ball = kit.part(model, "Ball", V(5.5, 5.5, 5.5), start, kit.red, kit.loose,
            { shape = "sphere", density = 20, gravityScale = 0.5, canSleep = false, linearFactor = V(1, 1, 0) })
        model:add("RopeConstraint", { part0 = beam, part1 = ball, length = LENGTH })
    end
    return model
end

-- At the bottom of each swing it gets back the speed that it has lost.
local function keep_swinging(ball, rest)
    local speed = math.sqrt(2 * workspace.gravity.magnitude * ball.gravityScale * LENGTH * (1 - math.cos(SWING)))
    kit.knocks(ball, 45)
    game.stepped:connect(function()
        if ball.position:distanceTo(rest) < 0.5 then
            ball.velocity = V(ball.velocity.x < 0 and -speed or speed, 0, 0)
        end
    end)
end

for _, rope in ipairs((kit.kept("Pendulums") or build()):getChildren()) do
    if rope:isA("RopeConstraint") then keep_swinging(rope.part1, rope.part0.position - V(0, LENGTH, 0)) end
end
