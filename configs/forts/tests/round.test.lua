-- The wall keeps an attacker out until it is bombed. Taking the crown pays, and a new round begins.
local round = workspace:find("Round")
for _, guard in ipairs(round:getDescendants()) do
    if guard:isA("Character") then guard:destroy() end
end
local ada = test.join("Ada", { position = Vector3.new(0, 5, -88) })
local character, ahead = ada.player.character, -Vector3.zAxis

ada:setInput({ move = ahead, look = ahead, jump = true })
task.wait(3)
assert(character.position.z > -97, "the wall should be too high to jump")

ada:setInput({ move = -ahead })
task.wait(1.2)
ada:setInput({})
ada:press("swap")
for _ = 1, 2 do
    ada:press("attack")
    task.wait(2.5)
end
test.equal(ada.player.data.bombs, 0)

ada:setInput({ move = ahead })
test.waitUntil(function() return workspace:find("Match"):getAttribute("Red wins") end)
test.equal(ada.player.data.coins, 30)
test.equal(ada:received(workspace:find("News"))[2], { "Ada has taken the crown. Red wins!" })

test.waitUntil(function() return round.destroyed end)
task.wait()
assert(ada.player.character.position.z > 70, "a new round should begin at home")
