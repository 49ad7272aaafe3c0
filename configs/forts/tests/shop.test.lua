local shop = workspace:find("Shop")
local ada = test.join("Ada", { data = { coins = 46 } })

test.equal(ada:call(shop, "Bombs"), "3 more bombs")
ada:call(shop, "Armour")
test.fails(function() ada:call(shop, "Armour") end, "already")
test.fails(function() ada:call(shop, "Bombs") end, "You need 5 coins")
test.fails(function() ada:call(shop, { "Bombs" }) end, "no such thing")

-- It is all there at the next visit.
ada:leave()
ada = test.join("Ada")
test.equal(ada.player.data, { coins = 1, bombs = 5, armour = 150 })
test.equal(ada.player.character.health, 150)
assert(test.join("Bob"):sees(ada.player, "coins"))
