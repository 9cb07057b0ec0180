---@param settings table
function love.conf(settings)
  settings.window.title = "Siege"
  settings.window.width, settings.window.height = 936, 640
  settings.window.resizable = true
  settings.modules.audio = false
  settings.modules.sound = false
end
