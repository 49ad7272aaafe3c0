-- Everyone has a sword and a gun. F attacks, Q swaps them, and whoever dies falls as a ragdoll.
local function fallWhenDead(character)
    character.died:connect(function() character:ragdoll() end)
end

Players.spawned:connect(function(player)
    player.character:equip(player.backpack:find("Sword"))
    fallWhenDead(player.character)
end)

Players.playerAdded:connect(function(player)
    player.actionBegan:connect(function(action)
        local spare = player.backpack:getChildren()[1]
        if action == "swap" and spare and player.character then player.character:equip(spare) end
    end)
end)

local dummy = workspace:find("Dummy")
local template = dummy:clone()
while true do
    fallWhenDead(dummy)
    dummy.died:wait()
    task.wait(3)
    dummy:destroy()
    dummy = template:clone()
    dummy.parent = workspace
end
