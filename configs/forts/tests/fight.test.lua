-- Swords hurt only foes. The fallen become ragdolls, pay a bounty and come back.
local ada = test.join("Ada", { position = Vector3.new(0, 4.6, 46) }) -- on a pier, out of the guards' sight
local bob = test.join("Bob", { position = Vector3.new(-1, 4.6, 43) })
local cy = test.join("Cy", { position = Vector3.new(1, 4.6, 43) })
local fallen = bob.player.character

for _ = 1, 3 do
    ada:press("attack")
    task.wait(0.7)
end
assert(fallen.ragdollBody, "three blows of 35 should fell Bob")
test.equal(cy.player.character.health, 100)
test.equal(ada.player.data.coins, 15)

test.waitUntil(function() return bob.player.character ~= fallen end)
assert(bob.player.character.position.z < -70, "Bob should be back on his island")
