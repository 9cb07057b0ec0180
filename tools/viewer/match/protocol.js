// The shapes of what the server sends, as docs/protocol.md gives them. There is no code here.

/** @typedef {[number, number]} Point */

/**
 * @typedef {object} Look
 * @property {string} [colour]
 * @property {string} [shape]
 * @property {number} [size]
 * @property {number} [glow]
 * @property {string} [icon]
 * @property {string} [art]
 */

/** @typedef {"unit" | "ability" | "item" | "style" | "status" | "stat" | "terrain"} Kind */

/**
 * A definition as its TOML reads. docs/reference.md lists the other keys.
 * @typedef {{look?: Look, description?: string} & Record<string, any>} Definition
 */

/**
 * @typedef {object} Ground
 * @property {"square" | "hex" | "plane"} space
 * @property {Point} size
 * @property {string[]} rows
 * @property {Record<string, string>} legend
 * @property {{terrain: string, corners: Point[], radius: number}[]} obstacles
 */

/**
 * @typedef {object} Content
 * @property {string} hash
 * @property {Ground} map
 * @property {Definition} rules
 * @property {number} ticks_per_second
 * @property {number} ticks_per_turn
 * @property {string[]} teams
 * @property {Record<Kind, Record<string, Definition>>} definitions
 */

/**
 * @typedef {object} Hello
 * @property {string} match
 * @property {"admin" | "spectator" | "player" | "guest"} role
 * @property {string | null} seat
 * @property {string | null} team
 */

/**
 * @typedef {object} Seat
 * @property {string} name
 * @property {string} team
 * @property {"team" | "unit"} kind
 * @property {boolean} held
 * @property {boolean} connected
 */

/**
 * @typedef {object} Status
 * @property {string} match
 * @property {string} scenario
 * @property {string | null} description
 * @property {"playing" | "paused" | "waiting" | "ended"} state
 * @property {string[]} [waiting_for]
 * @property {"real_time" | "turns" | "lockstep"} mode
 * @property {number} speed
 * @property {number} tick
 * @property {number} first_tick
 * @property {number} last_tick
 * @property {number} round
 * @property {string | null} winner
 * @property {boolean} replay
 * @property {Seat[]} seats
 */

/**
 * @typedef {object} Unit
 * @property {string} name
 * @property {string} type
 * @property {string | null} [team]
 * @property {Point} at
 * @property {number | null} [heading]
 * @property {Record<string, number>} [mounts]
 * @property {Record<string, number>} [stats]
 * @property {Record<string, number>} [max]
 * @property {string[]} [statuses]
 * @property {Record<string, number | null>} [cooldowns]
 * @property {Record<string, string>} [equipped]
 */

/** @typedef {{id: number, ability: string | null, team: string | null, at: Point}} Projectile */
/** @typedef {Projectile & {radius: number, cells?: Point[], strikes: number | null}} Area */

/**
 * @typedef {object} View
 * @property {Unit[]} [units]
 * @property {Projectile[]} [projectiles]
 * @property {Area[]} [areas]
 * @property {Record<string, any>} [published]
 */

/** @typedef {{tick: number, event: string} & Record<string, any>} GameEvent */

/**
 * @typedef {object} Offered
 * @property {string} name
 * @property {"none" | "unit" | "place" | "step"} aim
 * @property {number | null} range
 * @property {number | null} ready_in
 * @property {string | null} refusal
 * @property {{use: string, param: string} | null} selected_by
 */

/** @typedef {{from: string, kind: Kind, set?: number, add?: number, mul?: number}} Modifier */

/**
 * @typedef {object} Stat
 * @property {string} name
 * @property {number} value
 * @property {number | null} max
 * @property {number} base
 * @property {Modifier[]} modifiers
 */

/**
 * @typedef {object} Inspected
 * @property {string} name
 * @property {string} type
 * @property {string | null} team
 * @property {boolean} alive
 * @property {Stat[]} stats
 * @property {{name: string, until: number | null, giver: string | null}[]} statuses
 * @property {Offered[]} abilities
 * @property {string[]} slots
 * @property {Record<string, string>} equipped
 * @property {Record<string, number>} items
 * @property {{name: string, style: string}[]} styles
 * @property {string | null} style
 * @property {string | null} selected
 * @property {{use: string, target: string | Point | null, path: Point[] | null}[]} standing
 */

/**
 * @typedef {object} Frame
 * @property {number} tick
 * @property {View} view
 * @property {GameEvent[]} events
 * @property {string[] | null} fog
 * @property {Inspected | null} inspected
 * @property {boolean} past
 */

/** @typedef {{tick: number, event: string, message?: string | null, changes?: string[] | null}} Mark */
/** @typedef {{text: string, value: number | null, file: string | null, line: number | null}} Step */

/**
 * @typedef {object} Messages
 * @property {Hello} hello
 * @property {Content} content
 * @property {Status} status
 * @property {Frame} frame
 * @property {{marks: Mark[]}} marks
 * @property {{unit: string, to: Point, path: Point[] | null}} path
 * @property {{tick: number, events: GameEvent[]}} why
 * @property {{code: string, message: string}} error
 */

/** @typedef {{type: string} & Record<string, unknown>} Message */

export {};
