# For selene: the sandbox, and the globals of a program for the `vehicles` pack.
base: scripts/types/sandbox
globals:
  update: { property: full-write }
  vars: { property: new-fields }
  vars.*: { any: true }
  memory: { property: new-fields }
  memory.*: { any: true }
  log: { args: [{ type: "...", required: false }] }
  state.position.x: { property: read-only }
  state.position.y: { property: read-only }
  state.heading: { property: read-only }
  state.speed: { property: read-only }
  state.health: { property: read-only }
  state.energy: { property: read-only }
  state.time: { property: read-only }
  state.power_out: { property: read-only }
  drive.set: { args: [{ type: number }, { type: number, required: false }] }
  drive.charge: { args: [] }
  radar.scan: { args: [{ type: number }] }
  radar.contact: { args: [], must_use: true }
  radar.echo: { args: [], must_use: true }
  missiles.aim: { args: [{ type: number }] }
  missiles.fire: { args: [] }
  missiles.reload: { args: [] }
  missiles.turret: { args: [], must_use: true }
  missiles.ammo: { args: [], must_use: true }
  missiles.ready: { args: [], must_use: true }
  shield.set_level: { args: [{ type: number }] }
  warning.threat: { args: [], must_use: true }
  hull.repair: { args: [] }
