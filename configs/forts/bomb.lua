-- Lobs a bomb the way that the holder looks. A script of its own goes with it, so it outlasts its thrower.
local combat, purse = require("combat"), require("purse")
local SPEED, LOFT = 55, 45

script.parent.activated:connect(function(aim, player)
    local character = player.character
    if not combat.swing(character) or not purse.add(player, "bombs", -1) then return end
    local ahead = Vector3.new(aim.x, 0, aim.z).unit
    local bomb = workspace:find("Round"):add("Part", {
        name = "Bomb", shape = "sphere", size = Vector3.one * 1.4, color = "#23262e", anchored = false,
        position = character.position + ahead * 3 + Vector3.yAxis * 2,
        velocity = character.velocity + ahead * SPEED + Vector3.yAxis * LOFT,
        attributes = { side = player.team.name, thrower = player },
    })
    storage:find("Fuse"):clone().parent = bomb
end)
