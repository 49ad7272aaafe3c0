-- 100 characters are told in one tick to cross a turned maze, each from its own cell to the opposite one.
local SIDE, CELL, COUNT, V = 20, 8, 100, Vector3.new
local frame = CFrame.angles(0, math.rad(script:getAttribute("degrees")), 0)
local function at(x, z, y) return frame * CFrame.new((x - SIDE / 2) * CELL, y, (z - SIDE / 2) * CELL) end

-- A depth-first walk opens one way to every cell.
local seen, open, trail = { [0] = true }, {}, { 0 }
while #trail > 0 do
    local cell, choices = trail[#trail], {}
    for _, step in ipairs({ { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }) do
        local x, z = cell % SIDE + step[1], cell // SIDE + step[2]
        if x >= 0 and x < SIDE and z >= 0 and z < SIDE and not seen[z * SIDE + x] then
            choices[#choices + 1] = z * SIDE + x
        end
    end
    if #choices == 0 then
        trail[#trail] = nil
    else
        local chosen = choices[math.random(#choices)]
        seen[chosen], trail[#trail + 1] = true, chosen
        open[math.min(cell, chosen) .. " " .. math.max(cell, chosen)] = true
    end
end

for a = 0, SIDE - 1 do
    for b = -1, SIDE - 1 do
        if not open[(a * SIDE + b) .. " " .. (a * SIDE + b + 1)] then
            workspace:add("Part", { size = V(1, 10, CELL + 1), cframe = at(b + 0.5, a, 5) })
        end
        if not open[(b * SIDE + a) .. " " .. (b * SIDE + a + SIDE)] then
            workspace:add("Part", { size = V(CELL + 1, 10, 1), cframe = at(a, b + 0.5, 5) })
        end
    end
end

local left = COUNT
for i = 0, COUNT - 1 do
    task.spawn(function()
        local x, z = i % 5, i // 5
        local walker = workspace:add("Character", { position = at(x, z, 2.5).position })
        local goal = at(SIDE - 1 - x, SIDE - 1 - z, 2.5).position
        task.wait(0.1)
        walker:walkTo(goal)
        assert(walker.arrived:wait())
        assert(walker.position:distanceTo(goal) < 0.25)
        left = left - 1
        if left > 0 then return end
        print(COUNT .. " have crossed")
        game:shutdown()
    end)
end
