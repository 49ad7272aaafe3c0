-- Passes each line on to everyone, or with "/team " before it to the speaker's team. One a second at most.
local chat, LONGEST, QUIET_SECONDS = workspace:find("Chat"), 200, 1

chat.received:connect(function(player, text)
    if type(text) ~= "string" or (utf8.len(text) or math.huge) > LONGEST then return end
    if game.time < (player:getAttribute("maySpeakAt") or 0) then return end
    player:setAttribute("maySpeakAt", game.time + QUIET_SECONDS)
    local forTeam = text:match("^/team (.+)")
    if not forTeam then return chat:broadcast(player.name .. ": " .. text) end
    for _, mate in ipairs(player.team:getPlayers()) do chat:send(mate, player.name .. " to the team: " .. forTeam) end
end)
