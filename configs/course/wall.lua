-- Builds a breakable wall across X: columns of bricks, each welded to the one below by mortar that a blow cracks.
local kit = require("Kit")
local BRICK, MORTAR = Vector3.new(3, 1.8, 1.2), 30000
local COLORS = { "#b9523a", "#c9654a", "#a84832" }

local function build(name, foot, columns, rows)
    local wall = kit.model(name)
    local sill = kit.part(wall, "Sill", Vector3.new(columns * BRICK.x, 0.4, 1.6),
        foot * CFrame.new(0, -0.1, 0), kit.stone)
    wall:setAttribute("broken", 0)
    for column = 1, columns do
        local below = sill
        for row = 1, rows do
            local place = CFrame.new((column - (columns + 1) / 2) * BRICK.x, 0.1 + (row - 0.5) * BRICK.y, 0)
            local brick = kit.part(wall, "Brick", BRICK - Vector3.new(0.06, 0, 0), foot * place, kit.loose,
                { color = COLORS[(column * 2 + row) % 3 + 1], material = "brick", density = 0.5, friction = 0.6 })
            brick:add("WeldConstraint", { part0 = below, part1 = brick, breakForce = MORTAR })
            below = brick
        end
    end
    return wall
end

-- `foot` is the CFrame of the middle of its lower edge. The Model counts its cracks in the attribute `broken`.
return function(name, foot, columns, rows)
    local wall = kit.kept(name) or build(name, foot, columns, rows)
    for _, weld in ipairs(wall:getDescendants()) do
        if weld:isA("WeldConstraint") then
            weld.broke:connect(function() wall:setAttribute("broken", wall:getAttribute("broken") + 1) end)
        end
    end
    return wall
end
