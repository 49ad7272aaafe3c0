-- A keep of 5,000 bricks, each welded to the one below and the one beside it. Every five seconds a blast tears at it.
local V, SIDE, ROWS = Vector3.new, 50, 25

local function place_in_ring(number)
    local wall, along = number // SIDE, 2 * (number % SIDE) - SIDE
    local x, z = along, -SIDE
    for _ = 1, wall do x, z = -z, x end
    return x, z - 150
end

local keep, floor, below = workspace:add("Model", { name = "Keep" }), workspace:find("Floor"), {}
for row = 0, ROWS - 1 do
    local beside
    for number = 0, 4 * SIDE - 1 do
        local x, z = place_in_ring(number)
        local brick = keep:add("Part", { size = V(2, 1, 2), position = V(x, row + 0.5, z), anchored = false })
        for _, other in ipairs({ below[number] or floor, beside }) do
            keep:add("WeldConstraint", { part0 = brick, part1 = other, breakForce = 100000 })
        end
        below[number], beside = brick, brick
    end
end

for blast = 1, math.maxinteger do
    task.wait(5)
    local x, z = place_in_ring(blast * 37 % (4 * SIDE))
    workspace:add("Explosion", { position = V(x + 2, 8, z + 2), blastRadius = 30, breakRadius = 10 })
end
