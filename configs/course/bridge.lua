-- Planks that are tied to each other and hang from two cables.
local kit, V = require("Kit"), Vector3.new
local FROM, PLANKS, PITCH, HALF_WIDTH = V(-34, 25.7, -60), 12, 3, 2.8
if kit.kept("Bridge") then return end
local model = kit.model("Bridge")

local function tie(a, at_a, b, at_b, slack)
    local length = (a.cframe * at_a):distanceTo(b.cframe * at_b) + slack
    model:add("RopeConstraint", { part0 = a, pivot0 = at_a, part1 = b, pivot1 = at_b, length = length })
end

local planks = {}
for i = 1, PLANKS do
    planks[i] = kit.part(model, "Plank", V(2.4, 0.5, 6.5), FROM + V((i - 0.5) * PITCH, 0, 0), kit.wood, kit.loose,
        { linearDamping = 0.7, angularDamping = 0.9 })
end

for side = -HALF_WIDTH, HALF_WIDTH, 2 * HALF_WIDTH do
    local posts = {}
    for i, x in ipairs({ -0.6, PLANKS * PITCH + 0.6 }) do
        posts[i] = kit.part(model, "Post", V(0.9, 11, 0.9), FROM + V(x, 4.5, side * 1.25), kit.round, kit.timber)
    end
    local front, back, foot = V(1.1, 0, side), V(-1.1, 0, side), V(0, -4.5, -side * 0.25)
    tie(posts[1], foot, planks[1], back, 0.02)
    tie(planks[PLANKS], front, posts[2], foot, 0.02)
    for i, plank in ipairs(planks) do
        if i < PLANKS then tie(plank, front, planks[i + 1], back, 0.02) end
        local nearer = i <= PLANKS / 2 and 1 or 2
        if (i + nearer) % 2 == 1 then tie(posts[nearer], V(0, 5, 0), plank, V(0, 0, side), 0.25) end
    end
end
