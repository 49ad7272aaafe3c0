-- Guards go for foes, and leave their own team alone.
local ada = test.join("Ada", { position = Vector3.new(0, 5, 85) })
local bob = test.join("Bob", { position = Vector3.new(3, 5, 85) })
local intruder = bob.player.character

test.waitUntil(function() return intruder.health <= 0 end, 15)
test.equal(ada.player.character.health, 100)
