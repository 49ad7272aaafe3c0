-- A wall of bricks, each welded to the one below. The mortar bears the wall's weight, but not the ball.
local SIZE, MORTAR = Vector3.new(1, 2, 4), 40000
local wall = workspace:add("Model", { name = "Wall" })
local broken = 0

for column = -3, 3 do
    local below = workspace:find("Floor")
    for row = 1, 5 do
        local brick = wall:add("Part", {
            name = "Brick", size = SIZE, color = "#a0442c", anchored = false,
            position = Vector3.new(0, row - 0.5, column * 1.02) * SIZE,
        })
        local weld = wall:add("WeldConstraint", { part0 = below, part1 = brick, breakForce = MORTAR })
        weld.broke:connect(function()
            broken = broken + 1
            wall:setAttribute("broken", broken)
            print("a joint broke")
        end)
        below = brick
    end
end
