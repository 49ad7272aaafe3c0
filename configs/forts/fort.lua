-- Builds a fort on a site of the level: four walls of mortared bricks around a crown, and two guards.
local BRICK, COLUMNS, ROWS, MORTAR = Vector3.new(4, 2.5, 2), 4, 4, 60000
local SHADES = { "#b8b2a6", "#a39d92", "#c6c0b4" }

local function buildWall(fort, site, foot)
    for column = 1, COLUMNS do
        local below = site
        for row = 1, ROWS do
            local place = foot * CFrame.new((column - COLUMNS / 2 - 0.5) * BRICK.x + 1, (row - 0.5) * BRICK.y, 0)
            local brick = fort:add("Part", {
                name = "Brick", size = BRICK - Vector3.new(0.05, 0, 0.05), cframe = place, anchored = false,
                density = 0.5, material = "stone", color = SHADES[(column + 2 * row) % #SHADES + 1],
            })
            brick:add("WeldConstraint", { part0 = below, part1 = brick, breakForce = MORTAR })
            below = brick
        end
    end
end

-- Returns the crown.
return function(parent, site)
    local team = workspace:find(site:getAttribute("side"))
    local fort, ground = parent:add("Model", { name = team.name }), site.cframe * CFrame.new(0, site.size.y / 2, 0)
    for quarter = 0, 3 do
        local turn = CFrame.angles(0, quarter * math.pi / 2, 0)
        buildWall(fort, site, ground * turn * CFrame.new(0, 0, COLUMNS * BRICK.x / 2))
    end
    for _, x in ipairs({ -13, 13 }) do
        local guard = storage:find("Guard"):clone()
        guard:setAttribute("side", team.name)
        guard:setAttribute("color", team.color)
        guard.cframe = ground * CFrame.new(x, 3, -13)
        guard.parent = fort
    end
    fort:add("Part", {
        name = "Beacon", shape = "cylinder", size = Vector3.new(0.8, 30, 0.8), cframe = ground * CFrame.new(0, 19, 0),
        canCollide = false, canTouch = false, material = "neon", color = team.color, transparency = 0.3,
    })
    return fort:add("Part", {
        name = "Crown", shape = "cylinder", size = Vector3.new(3, 2, 3), cframe = ground * CFrame.new(0, 3, 0),
        canCollide = false, material = "neon", color = team.color, attributes = { label = team.name .. " crown" },
    })
end
