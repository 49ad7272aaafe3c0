local character = test.join("Ada").player.character
character:takeDamage(100)
local body = test.waitUntil(function() return character.ragdollBody end)
test.waitUntil(function() return body:find("Head").position.y < 2 end)
test.waitUntil(function() return body.destroyed end)
