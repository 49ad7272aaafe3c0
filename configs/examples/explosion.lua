-- After a second, throws whatever the blast can reach: the nearer, the harder. Walls give shelter.
local bomb = workspace:find("Bomb")
if not bomb then return end -- it went off before a reload or a save

task.wait(1)
workspace:add("Explosion", { position = bomb.position, blastRadius = 20, blockedByWalls = true })
bomb:destroy()
