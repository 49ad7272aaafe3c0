-- A wall of bricks, each welded to the one below. The mortar bears the wall's weight, but not the ball.
local SIZE, MORTAR = Vector3.new(1, 2, 4), 40000

local function build()
    local wall = workspace:add("Model", { name = "Wall", attributes = { broken = 0 } })
    for column = -3, 3 do
        local below = workspace:find("Floor")
        for row = 1, 5 do
            local brick = wall:add("Part", {
                name = "Brick", size = SIZE, color = "#a0442c", anchored = false,
                position = Vector3.new(0, row - 0.5, column * 1.02) * SIZE,
            })
            wall:add("WeldConstraint", { part0 = below, part1 = brick, breakForce = MORTAR })
            below = brick
        end
    end
    return wall
end

-- A reload or a save keeps the wall, but not the handlers.
local wall = workspace:find("Wall") or build()
for _, weld in ipairs(wall:getChildren()) do
    if weld:isA("WeldConstraint") then
        weld.broke:connect(function()
            wall:setAttribute("broken", wall:getAttribute("broken") + 1)
            print("a joint broke")
        end)
    end
end
