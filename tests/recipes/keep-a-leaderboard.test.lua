local ada, bob = test.join("Ada"), test.join("Bob")
for _, winner in ipairs({ ada, bob, bob }) do
    winner.player.character:teleport(workspace:find("Goal").position)
    task.wait(0.5)
end
test.equal(workspace:find("Leaders"):getAttributes(), { ["1"] = "Bob 2", ["2"] = "Ada 1" })
