-- Takes the place of main.lua in examples/love: runs that as game.lua with the right arrow held, until the screen
-- says that a coin is taken and a lap done. Prints what it says, and now and then the colours down its middle.
require("game")
local draw, write, shown, frames = love.draw, love.graphics.print, "", 0

function love.keyboard.isDown(key) return key == "right" end

function love.graphics.print(text, ...)
    if text ~= shown then print(text) end
    shown = text
    write(text, ...)
end

function love.errorhandler(message) print(message) end

local function print_colours(image)
    local colours = {}
    for y = 0, image:getHeight() - 1, 4 do
        local r, g, b = image:getPixel(image:getWidth() / 2, y)
        colours[#colours + 1] = ("#%02x%02x%02x"):format(r * 255 + 0.5, g * 255 + 0.5, b * 255 + 0.5)
    end
    print(table.concat(colours, " "))
end

function love.draw()
    draw()
    frames = frames + 1
    if frames % 10 == 0 then love.graphics.captureScreenshot(print_colours) end
    if shown:find("Coins: [1-9].*Laps: [1-9]") then love.event.quit() end
end
