-- One lift goes up to a landing, and another ferries from there across the gap. Tweens move both.
local kit, V = require("Kit"), Vector3.new
local model = kit.model("Lifts")

local function shuttle(name, from, to)
    local deck = kit.part(model, name, V(10, 1, 10), from, kit.orange, { kinematic = true })
    kit.fix(deck, "Mat", V(7.5, 0.1, 7.5), V(0, 0.5, 0), kit.trim, kit.yellow)
    game:tween(deck, { seconds = 3, easing = "sineInOut", reverses = true, repeats = -1 }, { position = to })
end

shuttle("Lift", V(-40, 7.5, -7.6), V(-40, 25.5, -7.6))
kit.gantry(model, V(-40, 36, -7.6), 12, kit.steel)
model:add("RopeConstraint", { part0 = model:find("Beam"), part1 = model:find("Lift"), length = 29,
    pivot0 = V(-4.6, 0, 0), pivot1 = V(-4.6, 0, 0) })

kit.part(model, "Landing", V(10, 1, 10), V(-40, 25.5, -18), kit.white)
kit.pillar(model, V(-40, 25, -18), 4)

shuttle("Ferry", V(-40, 25.5, -48.4), V(-40, 25.5, -28.4))
for side = -1, 1, 2 do kit.part(model, "Track", V(0.6, 0.6, 36), V(-40 + 3 * side, 24.6, -38), kit.trim, kit.steel) end
