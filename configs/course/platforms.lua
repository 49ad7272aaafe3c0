-- All of the course that stands still: gates, checkpoints' flags, stepping stones and the slide.
local kit, V = require("Kit"), Vector3.new
if kit.kept("Platforms") then return end
local model = kit.model("Platforms")

for name, look in pairs({ Start = kit.teal, Finish = kit.red }) do
    local top = workspace:find(name).position + V(0, 6, 0)
    kit.gantry(model, top, 15, look):setAttribute("label", name)
    for i = 0, 15 do
        local tile = V(i % 8 * 1.7 - 5.95, -11.98, i // 8 * 1.7)
        kit.part(model, "Tile", V(1.7, 0.1, 1.7), top + tile, kit.trim,
            (i + i // 8) % 2 == 0 and kit.white or kit.steel)
    end
end

for _, checkpoint in ipairs(workspace:find("Checkpoints"):getChildren()) do
    local at = checkpoint.cframe
    checkpoint.color = kit.white.color
    kit.pillar(model, at.position - V(0, 1.5, 0), 5)
    kit.part(model, "Rim", V(12.8, 1.2, 12.8), at * CFrame.new(0, -0.9, 0), kit.teal)
    kit.part(model, "Spot", V(5, 0.1, 5), at * CFrame.new(0, 0.5, 0), kit.round, kit.trim, kit.teal)
    kit.part(model, "Pole", V(0.3, 9, 0.3), at * CFrame.new(-5.3, 5, -5.3), kit.round, kit.trim, kit.steel)
    kit.part(model, "Flag", V(3, 1.8, 0.15), at * CFrame.new(-6.9, 8.5, -5.3), kit.trim, kit.yellow)
        :setAttribute("label", checkpoint.name)
end

local STONES = { V(-40, 5, 93), V(-44, 6, 83), V(-37, 7, 73.5), V(-41, 8, 63.5) }
for i, top in ipairs(STONES) do
    local look = ({ kit.red, kit.orange, kit.yellow, kit.purple })[i]
    kit.part(model, "Stone", V(7.5, 1.4, 7.5), top - V(0, 0.7, 0), kit.round, look)
    kit.pillar(model, top - V(0, 1.4, 0), 3.5, kit.white)
end

-- A belt runs down the slide.
local from, to = V(48, 25.5, -20), V(48, 5.5, 12)
local slope = CFrame.lookAt(from:lerp(to, 0.5), to)
local length = from:distanceTo(to)
kit.part(model, "Slide", V(8, 1, length), slope,
    { color = "#9fdcf7", material = "ice", surfaceVelocity = V(0, 0, -12) })
for side = -1, 1, 2 do
    kit.part(model, "Rail", V(0.8, 2.4, length), slope * CFrame.new(side * 4.4, 0.5, 0), kit.blue)
end
kit.pillar(model, slope.position - V(0, 1.2, 0), 2.5)
