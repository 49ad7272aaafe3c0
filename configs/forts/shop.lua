-- The children of Shop are its wares, with their prices. The page shows them as a menu.
local purse = require("purse")
local shop, BOMBS, ARMOUR = workspace:find("Shop"), 3, 150

shop:handle(function(player, name)
    local ware = type(name) == "string" and shop:findDescendant(name)
    if not ware then return shop:fail("There is no such thing") end
    if name == "Armour" and player.data.armour then return shop:fail("You have armour already") end
    local price = ware:getAttribute("coins")
    if not purse.add(player, "coins", -price) then return shop:fail(("You need %d coins"):format(price)) end
    if name == "Bombs" then purse.add(player, "bombs", BOMBS) else player.data.armour = ARMOUR end
    player:saveData()
    return name == "Bombs" and BOMBS .. " more bombs" or "You wear armour from your next life on"
end)
