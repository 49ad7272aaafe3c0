local chat = workspace:find("Chat")
local ada, bob, cy = test.join("Ada"), test.join("Bob"), test.join("Cy")
test.equal({ ada.player.team.name, bob.player.team.name, cy.player.team.name }, { "Red", "Blue", "Red" })

ada:send(chat, "ahoy")
ada:send(chat, "too soon")
bob:send(chat, ("long"):rep(100))
task.wait(1)
ada:send(chat, "/team left side")

test.equal(bob:received(chat), { { "Ada: ahoy" } })
test.equal(cy:received(chat), { { "Ada: ahoy" }, { "Ada to the team: left side" } })
