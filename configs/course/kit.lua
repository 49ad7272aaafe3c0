-- The looks and building blocks that the obstacles share.
local V = Vector3.new
local kit = {}

kit.white = { color = "#f4f1ea" }
kit.red = { color = "#ee4b3c" }
kit.orange = { color = "#ff8c2e" }
kit.yellow = { color = "#ffc933" }
kit.teal = { color = "#17b8a6" }
kit.blue = { color = "#3d7bf2" }
kit.purple = { color = "#9460e6" }
kit.wood = { color = "#c08a52", material = "wood" }
kit.timber = { color = "#7a5233", material = "wood" }
kit.stone = { color = "#b9b4aa", material = "concrete" }
kit.steel = { color = "#4a525e", material = "metal" }

kit.loose = { anchored = false }
kit.round = { shape = "cylinder" }
kit.trim = { canCollide = false, canTouch = false, massless = true }

-- The Model as a save left it, when the server has just resumed. After a reload it is nil, so that edits show.
function kit.kept(name)
    return game.resumed and game.tick == 0 and workspace:find(name) or nil
end

-- An empty Model, in place of any that was built before.
function kit.model(name)
    local old = workspace:find(name)
    if old then old:destroy() end
    return workspace:add("Model", { name = name })
end

local function as_cframe(place)
    return getmetatable(place) == getmetatable(Vector3.zero) and CFrame.new(place) or place
end

-- `place` is a Vector3 or a CFrame. Any number of tables of properties follow, and later ones win.
function kit.part(parent, name, size, place, ...)
    local properties = { name = name, size = size, cframe = as_cframe(place) }
    for _, more in ipairs({ ... }) do
        for key, value in pairs(more) do properties[key] = value end
    end
    return parent:add("Part", properties)
end

-- A part that is welded to `base`, at a place within it.
function kit.fix(base, name, size, place, ...)
    local part = kit.part(base.parent, name, size, base.cframe * as_cframe(place), kit.loose, ...)
    part:add("WeldConstraint", { part0 = base, part1 = part })
    return part
end

-- A column from the bed of the lake up to `top`.
function kit.pillar(parent, top, diameter, look)
    return kit.part(parent, "Pillar", V(diameter, top.y + 12, diameter), V(top.x, top.y / 2 - 6, top.z), kit.round,
        look or kit.stone)
end

-- Two pillars with a beam across X, whose middle is at `top`. Returns the beam.
function kit.gantry(parent, top, width, look)
    for side = -1, 1, 2 do kit.pillar(parent, top + V(side * width / 2, 0, 0), 1.4, look) end
    return kit.part(parent, "Beam", V(width + 2.4, 1.6, 1.8), top, look)
end

-- Loose parts do not shove characters, so a script has to. They fly the way that the part's surface moves.
function kit.knocks(part, speed)
    part.touched:connect(function(other)
        if not other:isA("Character") then return end
        local way = part.velocity + part.angularVelocity:cross(other.position - part.position)
        other:setVelocity(V(way.x, 0, way.z).unit * speed + V(0, 40, 0))
    end)
end

return kit
