# For selene: Luau's library without what the sandbox removes.
base: luau
globals:
  _G: { removed: true }
  collectgarbage: { removed: true }
  gcinfo: { removed: true }
  getfenv: { removed: true }
  loadstring: { removed: true }
  newproxy: { removed: true }
  setfenv: { removed: true }
  math.lerp: { removed: true }
  math.map: { removed: true }
  math.noise: { removed: true }
  math.randomseed: { removed: true }
  string.pack: { removed: true }
  string.packsize: { removed: true }
  string.unpack: { removed: true }
  table.foreach: { removed: true }
  table.foreachi: { removed: true }
  os.clock: { removed: true }
  os.date: { removed: true }
  os.difftime: { removed: true }
  os.time: { removed: true }
  debug.info: { removed: true }
  debug.traceback: { removed: true }
  coroutine.close: { removed: true }
  coroutine.create: { removed: true }
  coroutine.isyieldable: { removed: true }
  coroutine.resume: { removed: true }
  coroutine.running: { removed: true }
  coroutine.status: { removed: true }
  coroutine.wrap: { removed: true }
  coroutine.yield: { removed: true }
  math.atan:
    args: [{ type: number }, { type: number, required: false }]
    must_use: true
  require:
    args: [{ type: string }]
