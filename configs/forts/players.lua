-- What each player starts with, and the key that swaps their tools.
local combat, purse = require("combat"), require("purse")
local FREE_BOMBS, FIRST_COINS = 2, 10

local function welcome(player)
    purse.add(player, "coins", player.data.coins and 0 or FIRST_COINS)
    player.actionBegan:connect(function(action)
        local spare = player.backpack:getChildren()[1]
        if action == "swap" and spare and player.character then player.character:equip(spare) end
    end)
end

Players.playerAdded:connect(welcome)
for _, player in ipairs(Players:getPlayers()) do welcome(player) end -- those who are here at a reload

Players.spawned:connect(function(player)
    local character = player.character
    purse.add(player, "bombs", math.max(0, FREE_BOMBS - (player.data.bombs or 0)))
    character.maxHealth = player.data.armour or character.maxHealth
    character.health = character.maxHealth
    character:equip(player.backpack:find("Sword"))
    combat.fallWhenDead(character)
    task.wait(2) -- until they have looked around
    workspace:find("News"):send(player, "Sail across, bomb a hole in their fort, and take the crown inside!")
end)
