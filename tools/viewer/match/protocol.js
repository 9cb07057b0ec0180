// The messages of docs/embedder/protocol.md. There is no code here.
// Generated from tools/server/src/protocol by `QUARREL_BLESS=1 cargo test -p quarrel-server jsdoc`.

/** @typedef {[number, number]} Point */

/** @typedef {keyof Definitions} Kind */

/** @typedef {{type: string} & Record<string, unknown>} Message */

/** @typedef {Request | Preview | Planning | Command | ({type: "order"} & OrderRequest) | ({type: "viewport"} & Viewport)} ClientMessage */

/**
 * What an ability is to a player who commands an army.
 * @typedef {object} AbilityRole
 * @property {"move" | "attack_move" | "attack" | "stop" | "hold" | "build" | "produce" | "rally" | "deploy" | "board" | "unload"} role What an ability is to a player who commands an army.
 * @property {string | null} [unit] The type of unit that it builds, produces or deploys as.
 */

/**
 * An admin of a [server](admin/server.md) stepped in.
 * @typedef {object} AdminEvent
 * @property {number} tick
 * @property {"admin"} event
 * @property {string} action The command that was given.
 * @property {string} message What was done, in words.
 */

/**
 * @typedef {string | Point} Aim
 */

/**
 * What an order for an ability is aimed at.
 * @typedef {"none" | "unit" | "place" | "step"} Aiming
 */

/**
 * Frames that are shown in turn.
 * @typedef {object} Animation
 * @property {(number | string)[]} frames Each is the number of a frame of the sheet, or the path of a picture.
 * @property {string | null} tag In place of `frames`: a tag from Aseprite.
 * @property {number | null} fps Frames a second. Without it, the durations from Aseprite, or else 10.
 * @property {number | null} hit In `attacking`: the place in this animation, from 0, of the frame on which the blow lands. Without it, the middle one.
 * @property {Facing[]} rows The facing of each row of a grid. `frames` are those of the first, and each of the others has the frames one row further down.
 */

/**
 * An area that lingers.
 * @typedef {object} Area
 * @property {number} id The `id` of its events.
 * @property {string | null} ability The ability that made it.
 * @property {string | null} team The team that made it.
 * @property {Point} at Its centre.
 * @property {number} radius How far it spreads from there.
 * @property {Point[]} cells The cells that it covers. The plane has none.
 * @property {number | null} strikes The tick of its next strike.
 */

/**
 * An area that lingers appears.
 * @typedef {object} AreaAddedEvent
 * @property {number} tick
 * @property {"area_added"} event
 * @property {string | null} source Its user.
 * @property {string | null} ability The ability that it comes from.
 * @property {Point} at Where it is.
 * @property {number} id Which area it is.
 * @property {number} use The use that caused it.
 * @property {number} radius Its radius.
 * @property {number | null} strikes The tick of its first strike, or null if its fuse counts turns.
 * @property {number | null} until Its last tick, or null if that depends on turns.
 */

/**
 * Why an area is over.
 * @typedef {"time" | "dead" | "script"} AreaEnd
 */

/**
 * An area that lingered is over.
 * @typedef {object} AreaEndedEvent
 * @property {number} tick
 * @property {"area_ended"} event
 * @property {string | null} source Its user.
 * @property {string | null} ability The ability that it comes from.
 * @property {Point} at Where it was.
 * @property {number} id Which area it is.
 * @property {number} use The use that caused it.
 * @property {AreaEnd} reason Its `time` is up, the unit that it followed is `dead`, or a `script` ended it.
 */

/**
 * An area strikes.
 * @typedef {object} AreaStruckEvent
 * @property {number} tick
 * @property {"area_struck"} event
 * @property {string | null} source Its user.
 * @property {string | null} ability The ability that it comes from.
 * @property {Point} at Where it is.
 * @property {number | null} id Which area it is, or null for one that does not linger.
 * @property {number} use The use that caused it.
 * @property {Point[]} cells The cells that it strikes. On the plane, it is empty.
 */

/**
 * A unit has got to where it was travelling to.
 * @typedef {object} ArrivedEvent
 * @property {number} tick
 * @property {"arrived"} event
 * @property {string} unit The unit.
 * @property {string} ability The ability that it travelled with.
 * @property {Point} at Where it stands.
 */

/**
 * The pictures, sounds and translations of some content.
 * @typedef {object} Art
 * @property {ArtFile[]} files The rest name a file by its place here.
 * @property {Record<string, Record<string, DefinitionArt>>} looks By kind and name.
 * @property {Record<string, Clip>} sounds Those of the rules, by event.
 * @property {TileMap | null} tiles The picture of a map from Tiled.
 * @property {Record<string, Record<string, Record<string, Wording>>>} translations By language, kind and name.
 */

/**
 * @typedef {object} ArtFile
 * @property {string} hash
 * @property {Point | null} size A picture's width and height. A sound has none.
 */

/**
 * A projectile bounces off a wall, or an area turns it away.
 * @typedef {object} BouncedEvent
 * @property {number} tick
 * @property {"bounced"} event
 * @property {string | null} source Its user. An area that turns it away makes its own user the source.
 * @property {string | null} ability The ability that it comes from.
 * @property {Point} at Where it turns.
 * @property {number} id Which projectile it is.
 */

/**
 * @typedef {object} BundleStatus
 * @property {string} name
 * @property {string} version
 */

/**
 * One frame.
 * @typedef {object} Cel
 * @property {number} file
 * @property {Point} at The top left of its part of the file, in pixels.
 * @property {Point} size The width and height of that part.
 * @property {Point} inset Where that part lies in the whole frame, whose empty edges may have been trimmed.
 * @property {Point} whole The width and height of the whole frame.
 * @property {number} ms How long it is shown.
 */

/**
 * A cell whose terrain has changed.
 * @typedef {object} ChangedCell
 * @property {Point} at Its column and row. On the plane, the middle of a square metre or of an obstacle.
 * @property {number | null} [obstacle] If a whole obstacle has changed, its place among those of the map.
 * @property {string} terrain The name of its terrain.
 */

/**
 * A channel is over.
 * @typedef {object} ChannelEndedEvent
 * @property {number} tick
 * @property {"channel_ended"} event
 * @property {string} unit The user.
 * @property {string | null} ability What it was using.
 * @property {string | null} target The unit that it was aimed at.
 * @property {string} reason It is `finished`, `cancelled` or `replaced` by another, or breaks for `equipment` or with a [refusal](#refusals) such as `moving`, `out_of_range` or `cannot_pay`.
 */

/**
 * A sound: one of these files.
 * @typedef {object} Clip
 * @property {number[]} files
 * @property {number} volume
 */

/**
 * The shuffle gave a contested cell to one of two units.
 * @typedef {object} CoinTossEvent
 * @property {number} tick
 * @property {"coin_toss"} event
 * @property {string} winner The unit that got it.
 * @property {string} loser The unit that did not.
 * @property {Point} at The cell.
 */

/**
 * What only an admin may ask.
 * @typedef {(
 *   | {type: "sit", seat: string}
 *   | {type: "pause"}
 *   | {type: "play"}
 *   | {type: "step"}
 *   | {type: "restart"}
 *   | {type: "pace", speed?: number | null, mode?: Mode | null}
 *   | {type: "give", unit: string, item: string, count?: number | null}
 *   | {type: "set", unit: string, stat: string, value: number}
 *   | {type: "tune", path: string, value: string}
 *   | {type: "reload"}
 * )} Command
 */

/**
 * What stays the same until a reload.
 * @typedef {object} Content
 * @property {string} hash
 * @property {Ground} map
 * @property {Definition} rules
 * @property {number} ticks_per_second
 * @property {number} ticks_per_turn
 * @property {string[]} teams
 * @property {Definitions} definitions
 * @property {Art} art
 * @property {Record<string, AbilityRole>} roles What each ability is to a player who commands an army, for those that have a role.
 * @property {"content"} type
 */

/**
 * All the units that a client knows of, counted.
 * @typedef {object} Crowd
 * @property {boolean} is_dense The area has too many units to list. The squares then cover the area, and otherwise the map.
 * @property {Headcount[]} teams
 * @property {Point} origin The position of the top left of the first square.
 * @property {number} side The width of a square.
 * @property {number} columns
 * @property {number[]} counts In threes: a square's number, row by row, a place in `teams`, and how many it has there.
 */

/**
 * A unit is dealt damage.
 * @typedef {object} DamageEvent
 * @property {number} tick
 * @property {"damage"} event
 * @property {string | null} source The unit that dealt it.
 * @property {string} target The unit that took it.
 * @property {string | null} ability The ability that it comes from.
 * @property {number} amount What the target really lost.
 * @property {number} hp What it has left.
 * @property {number} use The use that caused it.
 * @property {boolean} ricochet Whether the shot had bounced.
 * @property {string} [owner] Only if the source was spawned: its owner.
 * @property {Step[]} [why] Only on request: [the steps](#the-field-why) that led to it.
 */

/**
 * A definition as its TOML reads. The TOML reference has the other keys.
 * @typedef {{look?: Look, display_name?: string, description?: string} & Record<string, any>} Definition
 */

/**
 * The art of one definition.
 * @typedef {object} DefinitionArt
 * @property {Figure | null} sprite
 * @property {Layer[]} layers
 * @property {Figure | null} impact
 * @property {Figure | null} portrait
 * @property {Record<string, Clip>} sounds By event.
 */

/**
 * The kinds of definition that a viewer draws, each by name.
 * @typedef {object} Definitions
 * @property {Record<string, Definition>} unit
 * @property {Record<string, Definition>} ability
 * @property {Record<string, Definition>} item
 * @property {Record<string, Definition>} style
 * @property {Record<string, Definition>} status
 * @property {Record<string, Definition>} stat
 * @property {Record<string, Definition>} terrain
 */

/**
 * A unit dies.
 * @typedef {object} DiedEvent
 * @property {number} tick
 * @property {"died"} event
 * @property {string} unit The unit.
 * @property {string | null} source Its killer.
 * @property {string | null} ability The ability that killed it.
 */

/**
 * Why a match is over.
 * @typedef {"last_team" | "time" | "script" | "limit"} EndReason
 */

/**
 * The match is over. This event is always last. A `result` hook may add fields.
 * @typedef {object} EndedEvent
 * @property {number} tick
 * @property {"ended"} event
 * @property {string | null} winner A team or its alliance, or null.
 * @property {EndReason} reason `last_team`, `time` or `script`; or `limit` if it has passed its [budget](limits.md#a-matchs-budget).
 * @property {string} hash The hash of the final world. If the match has [secrets](#audiences), no team is told it.
 * @property {Record<string, FinalUnit>} [units] Maps each name, living or dead, to `{alive, type, team, at, stats, items}`, where a pool shows its current value. A long match leaves out the dead that it has [forgotten](limits.md#the-dead). A team is told only what it knows, and a server's seat nothing.
 * @property {any} [teams] Only with alliances or shared stats: maps each team to `{alliance, stats}`.
 */

/**
 * A slot is filled.
 * @typedef {object} EquippedEvent
 * @property {number} tick
 * @property {"equipped"} event
 * @property {string} unit The unit.
 * @property {string} item What it puts on.
 * @property {string} slot The slot.
 */

/**
 * The sort of a problem. `docs/embedder/protocol.md` explains each.
 * @typedef {"forbidden" | "bad_message" | "unknown" | "late" | "bad_timestamp" | "refused" | "bad_content" | "token_needed" | "malformed" | "too_large" | "too_fast" | "too_slow" | "replaced" | "unavailable" | "closed" | "protocol"} ErrorCode
 */

/**
 * The engine's own events, by name.
 * @typedef {object} Events
 * @property {UsedEvent} used
 * @property {RefusedEvent} refused
 * @property {InterruptedEvent} interrupted
 * @property {ChannelEndedEvent} channel_ended
 * @property {MovedEvent} moved
 * @property {StoppedEvent} stopped
 * @property {CoinTossEvent} coin_toss
 * @property {DamageEvent} damage
 * @property {HealedEvent} healed
 * @property {MissedEvent} missed
 * @property {LaunchedEvent} launched
 * @property {BouncedEvent} bounced
 * @property {SpentEvent} spent
 * @property {AreaAddedEvent} area_added
 * @property {AreaStruckEvent} area_struck
 * @property {AreaEndedEvent} area_ended
 * @property {StatusAddedEvent} status_added
 * @property {StatusEndedEvent} status_ended
 * @property {StatChangedEvent} stat_changed
 * @property {ItemsChangedEvent} items_changed
 * @property {EquippedEvent} equipped
 * @property {UnequippedEvent} unequipped
 * @property {SelectedEvent} selected
 * @property {SpawnedEvent} spawned
 * @property {DiedEvent} died
 * @property {RemovedEvent} removed
 * @property {LogEvent} log
 * @property {FaultEvent} fault
 * @property {ReloadedEvent} reloaded
 * @property {ReloadFailedEvent} reload_failed
 * @property {EndedEvent} ended
 * @property {TransformedEvent} transformed
 * @property {LoadedEvent} loaded
 * @property {UnloadedEvent} unloaded
 * @property {TurnStartedEvent} turn_started
 * @property {TurnEndedEvent} turn_ended
 * @property {TerrainChangedEvent} terrain_changed
 * @property {ArrivedEvent} arrived
 * @property {AdminEvent} admin
 */

/**
 * A way that a picture points. `N` is up.
 * @typedef {"N" | "NE" | "E" | "SE" | "S" | "SW" | "W" | "NW"} Facing
 */

/**
 * A script fails, or something passes a [limit](limits.md). The match goes on, unless the limit was its budget.
 * @typedef {object} FaultEvent
 * @property {number} tick
 * @property {"fault"} event
 * @property {string} pack The pack at fault.
 * @property {string} file The file. A pack's file begins with the pack's name, wherever its folder is.
 * @property {number} line The line in that file.
 * @property {string} message What went wrong.
 * @property {string} traceback The script calls that led there.
 */

/**
 * The faults of one line of a script.
 * @typedef {object} FaultGroup
 * @property {string} file
 * @property {number} line
 * @property {string} message That of the latest.
 * @property {number} count
 * @property {number} first_tick
 * @property {number} last_tick
 */

/**
 * A sprite, cut into its frames.
 * @typedef {object} Figure
 * @property {Cel} still What is shown when no animation plays.
 * @property {Record<string, Reel[]>} reels By state.
 * @property {number | null} faces The compass bearing that the picture points to.
 * @property {boolean} flips
 * @property {boolean} aims
 * @property {number} scale
 * @property {Point} anchor
 * @property {Point} offset
 * @property {boolean} tint
 * @property {boolean} pixelated
 */

/**
 * A unit's entry in the `ended` event.
 * @typedef {object} FinalUnit
 * @property {boolean} alive
 * @property {string} type
 * @property {string | null} team
 * @property {Point} at
 * @property {Record<string, number>} stats A pool shows its current value.
 * @property {Record<string, number>} items
 */

/**
 * What keeps an order from being carried out at once.
 * @typedef {object} Finding
 * @property {Order} order
 * @property {boolean} refused It has been dropped. Otherwise it waits.
 * @property {RefusalDetail} why
 */

/**
 * What an order would do to one unit, as things stand.
 * @typedef {object} Forecast
 * @property {number} chance That a shot hits it, from 0 to 1.
 * @property {number} least The least damage of a shot that hits. It may be more than the hp that is left.
 * @property {number} most The most.
 * @property {number} expected The mean damage of a shot, with a miss counted as none.
 * @property {number} shots How many shots a burst has.
 * @property {boolean} exact False if a part of the use could not be followed, such as a `script` effect.
 * @property {Record<string, any>} [more] What else the ability's `forecast` hooks have returned.
 */

/**
 * What one client is shown of a tick.
 * @typedef {object} Frame
 * @property {number} tick
 * @property {View} view
 * @property {GameEvent[]} events
 * @property {Crowd | null} [crowd] Only if a `viewport` has cut the view and the events down.
 * @property {string[] | null} fog A row of `1` (seen) and `0` for each row of a grid, or of a lattice that covers the plane.
 * @property {Inspected | null} inspected
 * @property {boolean} past It answers `seek`.
 */

/**
 * An event of docs/events.md.
 * @typedef {(
 *   | UsedEvent
 *   | RefusedEvent
 *   | InterruptedEvent
 *   | ChannelEndedEvent
 *   | MovedEvent
 *   | StoppedEvent
 *   | CoinTossEvent
 *   | DamageEvent
 *   | HealedEvent
 *   | MissedEvent
 *   | LaunchedEvent
 *   | BouncedEvent
 *   | SpentEvent
 *   | AreaAddedEvent
 *   | AreaStruckEvent
 *   | AreaEndedEvent
 *   | StatusAddedEvent
 *   | StatusEndedEvent
 *   | StatChangedEvent
 *   | ItemsChangedEvent
 *   | EquippedEvent
 *   | UnequippedEvent
 *   | SelectedEvent
 *   | SpawnedEvent
 *   | DiedEvent
 *   | RemovedEvent
 *   | LogEvent
 *   | FaultEvent
 *   | ReloadedEvent
 *   | ReloadFailedEvent
 *   | EndedEvent
 *   | TransformedEvent
 *   | LoadedEvent
 *   | UnloadedEvent
 *   | TurnStartedEvent
 *   | TurnEndedEvent
 *   | TerrainChangedEvent
 *   | ArrivedEvent
 *   | AdminEvent
 *   | OtherEvent
 * )} GameEvent
 */

/**
 * The terrain of a match, as it begins. A view lists the cells that have changed.
 * @typedef {object} Ground
 * @property {"square" | "hex" | "plane"} space `square`, `hex` with odd rows shifted right, or `plane`.
 * @property {Point} size Its width and height, in cells or metres.
 * @property {Obstacle[]} obstacles On the plane: rectangles of all terrain but floor, and then the scenario's obstacles.
 * @property {string[]} rows Terrain symbols, from the top. The plane has none.
 * @property {Record<string, string>} legend The name of the terrain that each symbol stands for.
 */

/**
 * @typedef {object} Headcount
 * @property {string | null} name
 * @property {number} units
 */

/**
 * A unit is healed.
 * @typedef {object} HealedEvent
 * @property {number} tick
 * @property {"healed"} event
 * @property {string | null} source The healer.
 * @property {string} target The unit that is healed.
 * @property {string | null} ability The ability that it comes from.
 * @property {number} amount What it really gained.
 * @property {number} hp What it has now.
 */

/**
 * The first message of a connection.
 * @typedef {object} Hello
 * @property {number} protocol
 * @property {string} match
 * @property {RoleName} role
 * @property {string | null} seat
 * @property {string | null} team
 * @property {number} tick
 * @property {string} content_hash
 */

/**
 * Everything about a unit.
 * @typedef {object} Inspected
 * @property {string} name
 * @property {string} type
 * @property {string | null} team
 * @property {boolean} alive
 * @property {Stat[]} stats
 * @property {InspectedStatus[]} statuses
 * @property {Offered[]} abilities
 * @property {string[]} slots
 * @property {Record<string, string>} equipped The item in each filled slot.
 * @property {Record<string, number>} items
 * @property {OfferedStyle[]} styles
 * @property {string | null} style
 * @property {string | null} selected The selected ability.
 * @property {Order[]} standing
 */

/**
 * @typedef {object} InspectedStatus
 * @property {string} name
 * @property {number | null} until
 * @property {number | null} turns The turns that it has left, if it counts those.
 * @property {string | null} giver
 */

/**
 * A wind-up or burst ends early.
 * @typedef {object} InterruptedEvent
 * @property {number} tick
 * @property {"interrupted"} event
 * @property {string} unit The user.
 * @property {string | null} ability What it was using.
 * @property {string} reason `cancelled`, `equipment`, `invalid_state`, `disabled`, `changed_sides`, or `unknown_ability` if the user has lost the ability.
 */

/**
 * A unit gains or loses items.
 * @typedef {object} ItemsChangedEvent
 * @property {number} tick
 * @property {"items_changed"} event
 * @property {string} unit The unit.
 * @property {string} item The item.
 * @property {number} change How many it gained. A loss is negative.
 * @property {number} count How many it has now.
 * @property {string | null} ability The ability that caused it.
 */

/**
 * A shot leaves. A ray has no `spent` to follow it.
 * @typedef {object} LaunchedEvent
 * @property {number} tick
 * @property {"launched"} event
 * @property {string | null} source The user.
 * @property {string | null} ability The ability that it comes from.
 * @property {string | null} [target] Only for a homing shot: the unit that it follows.
 * @property {Point} from Where it starts.
 * @property {Point | null} to Where it is aimed, or where a ray ends. It is null for a projectile that leaves along a mount.
 * @property {number | null} [bearing] Only for a projectile: its bearing on the plane.
 * @property {number} [lands] Only for a homing shot: the tick that it lands.
 * @property {number} [id] Which shot it is. A ray has none.
 * @property {number} use The use that caused it.
 */

/**
 * @typedef {object} Layer
 * @property {string} name
 * @property {Figure} sprite
 */

/**
 * An order that is under way, or waits in a unit's queue.
 * @typedef {object} ListedOrder
 * @property {string} use The name of its ability.
 * @property {string | Point | null} [target] What it is aimed at. For one of a group, a position is the unit's own.
 * @property {number | null} [id] What `cancel` takes as its argument `order`, if it was queued.
 * @property {number | null} [starts] If it is winding up, the tick on which it began to.
 * @property {number | null} [ends] The tick on which that wind-up is due.
 */

/**
 * A unit leaves the map as a passenger.
 * @typedef {object} LoadedEvent
 * @property {number} tick
 * @property {"loaded"} event
 * @property {string} unit The passenger.
 * @property {string} carrier The unit that carries it.
 */

/**
 * A script calls `ctx:log` or `print`.
 * @typedef {object} LogEvent
 * @property {number} tick
 * @property {"log"} event
 * @property {string | null} unit The unit that the script ran for.
 * @property {string} message What it wrote.
 */

/**
 * How viewers draw something. It never affects a match.
 * @typedef {object} Look
 * @property {string} [colour] A CSS colour, such as `#3b82f6`. Without one, it takes its team's.
 * @property {string} [shape] The name of a shape, such as `circle`, `square`, `triangle`, `arrow`, `orb` or `ring`.
 * @property {number} [size] Its width, in cells.
 * @property {number} [glow] How strongly it glows, from 0 to 1.
 * @property {string} [icon] A character that stands for it in panels and on maps drawn as text.
 * @property {string | Sprite | null} [sprite] A picture or a sheet, which is drawn in place of its shape. An ability's is that of its shots and areas. A status's or an item's is drawn over the unit that has it.
 * @property {Record<string, string | Sprite>} [layers] On a unit with a sprite: more of them, such as a turret, drawn over it in this order.
 * @property {string | Sprite | null} [impact] On an ability: played once where it hits or bursts. On a unit: where it dies.
 * @property {string | Sprite | null} [portrait] What stands for it in panels. Without one, its sprite does.
 * @property {string} [art] The name of a picture, for clients that have their own.
 * @property {boolean} [hidden] On a status, a stat or an ability: it is for bookkeeping, so views and the terminal's accounts leave it out. Scripts and events still have it.
 */

/**
 * Something that a timeline shows.
 * @typedef {object} Mark
 * @property {number} tick
 * @property {MarkKind} event
 * @property {string | null} message
 * @property {string[] | null} changes Of a reload.
 */

/**
 * @typedef {"reloaded" | "reload_failed" | "fault" | "admin"} MarkKind
 */

/**
 * What the server sends, by `type`.
 * @typedef {object} Messages
 * @property {Hello} hello
 * @property {Status} status
 * @property {Frame} frame
 * @property {{marks: Mark[]}} marks
 * @property {Standing} notices
 * @property {{tick: number}} played
 * @property {{unit: string, to: Point, path: Point[] | null}} path
 * @property {{unit: string, tick: number, cells: ReachableCell[]}} reachable
 * @property {{id: number | null, tick: number, forecast: Forecast | null, problem: Problem | null}} forecast
 * @property {{id: number | null, findings: Finding[]}} verdict
 * @property {{orders: PendingOrder[]}} pending
 * @property {{unit: Inspected | null}} commanded
 * @property {{tick: number, events: GameEvent[]}} why
 * @property {{tick: number, winner: string | null}} ended
 * @property {{characters: string[]}} saved
 * @property {Problem} error
 * @property {Content} content
 */

/**
 * A use fails to hit.
 * @typedef {object} MissedEvent
 * @property {number} tick
 * @property {"missed"} event
 * @property {string | null} source The user.
 * @property {string | null} target The unit that it was meant for.
 * @property {string | null} ability What was used.
 * @property {string} reason It failed its `roll` to hit, or a second check gave a [refusal](#refusals) such as `dead`, `out_of_range` or `not_visible`.
 * @property {number} use The use that caused it.
 * @property {number} [chance] Only for a `roll`: the chance that it had to hit, from 0 to 1. It is null for a seat that may not read every stat of both units.
 * @property {Step[]} [why] Only on request: [the steps](#the-field-why) that led to that chance.
 */

/**
 * What a tick waits for.
 * @typedef {"real_time" | "turns" | "lockstep"} Mode
 */

/**
 * @typedef {object} Modifier
 * @property {string} from The definition that it comes from.
 * @property {"unit" | "item" | "style" | "status" | "terrain"} kind The kind of that definition.
 * @property {number | null} set
 * @property {number | null} add
 * @property {number | null} mul
 */

/**
 * How a unit came to move.
 * @typedef {"step" | "push" | "teleport" | "drive" | "travel"} MoveReason
 */

/**
 * A unit moves.
 * @typedef {object} MovedEvent
 * @property {number} tick
 * @property {"moved"} event
 * @property {string} unit The unit.
 * @property {Point} from Where it was.
 * @property {Point} to Where it is now.
 * @property {MoveReason} reason A `step`, a `push` or a `teleport`, or its body's `drive` on the [plane](modder/plane.md). A `travel` is a [whole stretch](modder/plane.md#events-of-travel) of a way, or of being pushed by other bodies.
 */

/**
 * A fixed shape on the plane.
 * @typedef {object} Obstacle
 * @property {string} terrain The name of its terrain.
 * @property {Point[]} corners A polygon's corners, or a circle's centre.
 * @property {number} radius A circle's radius. 0 for a polygon.
 */

/**
 * @typedef {object} Offered
 * @property {string} name
 * @property {Aiming} aim
 * @property {number | null} range
 * @property {number | null} ready_in
 * @property {number | null} ready_in_turns The turns that it has to wait, if it counts those.
 * @property {string | null} refusal Why the unit cannot use it now, whatever the target.
 * @property {RefusalDetail | null} [refusal_detail] The evidence for that.
 * @property {string | null} [routed_to] The other ability that an order for it would be routed to now.
 * @property {SelectedBy | null} selected_by
 */

/**
 * @typedef {object} OfferedStyle
 * @property {string} name
 * @property {string} style
 */

/**
 * Tells a unit to use an ability. It serialises as a scenario's `[[order]]` does, without `tick`.
 * @typedef {object} Order
 * @property {string} [unit]
 * @property {string[] | null} [units]
 * @property {string} use
 * @property {Aim | null} [target]
 * @property {string | null} [dir]
 * @property {Point[] | null} [path]
 * @property {Record<string, any>} [args]
 * @property {boolean} [repeat]
 * @property {boolean} [queue]
 */

/**
 * The fields of an `order` message.
 * @typedef {object} OrderRequest
 * @property {string | null} [unit] Without it, the seat's first unit.
 * @property {string[] | null} [units] A group, in place of `unit`.
 * @property {string} use
 * @property {string | Point | null} [target]
 * @property {string | null} [dir]
 * @property {Point[] | null} [path]
 * @property {Record<string, any>} [args]
 * @property {boolean} [repeat]
 * @property {boolean} [queue] It waits until the unit's earlier orders are over.
 */

/**
 * One that content has emitted, or that a later release has added.
 * @typedef {{tick: number, event: string} & Record<string, unknown>} OtherEvent
 */

/**
 * An order that is held, or that stands.
 * @typedef {object} PendingOrder
 * @property {Order} order
 * @property {number | null} held The number that withdraws it, while it is held.
 * @property {RefusalDetail | null} waits What it is waiting for.
 */

/**
 * Orders that are checked at once and then held by the server, and what goes with those.
 * @typedef {(
 *   | {type: "intend", id?: number | null, orders: OrderRequest[], way?: Way | null}
 *   | {type: "check", id?: number | null, order: OrderRequest}
 *   | {type: "withdraw", held: number}
 *   | {type: "command", unit?: string | null}
 *   | {type: "rematch"}
 * )} Planning
 */

/**
 * What a seat may ask before it gives an order.
 * @typedef {(
 *   | {type: "reachable", unit?: string | null}
 *   | {type: "forecast", id?: number | null, order: OrderRequest, from?: Point | null, victim?: string | null}
 * )} Preview
 */

/**
 * A code from the protocol, and a sentence for people.
 * @typedef {object} Problem
 * @property {ErrorCode} code
 * @property {string} message
 */

/**
 * A projectile or a homing shot.
 * @typedef {object} Projectile
 * @property {number} id The `id` of its events.
 * @property {string | null} ability The ability that fired it.
 * @property {string | null} team The team that fired it.
 * @property {Point} at Its exact place.
 */

/**
 * A cell that a unit can walk to.
 * @typedef {object} ReachableCell
 * @property {Point} at Where it is.
 * @property {number} cost What the cheapest way there costs.
 */

/**
 * One animation, for one facing or for any.
 * @typedef {object} Reel
 * @property {number | null} facing A compass bearing.
 * @property {Cel[]} cels Never empty.
 * @property {number} hit The one on which a blow lands.
 */

/**
 * Why an order cannot be carried out, or not yet. It holds only what the unit's team knows.
 * @typedef {object} RefusalDetail
 * @property {string} reason As in a `refused` event.
 * @property {string | null} [case] Which case of that reason it is.
 * @property {string | null} [unit] The unit that it is about.
 * @property {string | null} [name] The stat, item, slot, status, tag or ability that it is about.
 * @property {number | null} [has] The amount, the distance or the wait as it is.
 * @property {number | null} [needs] What it would have to be.
 * @property {Point | null} [at] The place that is in the way.
 */

/**
 * An order for one tick cannot be carried out. Or a standing order meets one of its `stop_on` reasons, or has gone as far as it can.
 * @typedef {object} RefusedEvent
 * @property {number} tick
 * @property {"refused"} event
 * @property {string} unit The unit that was given the order.
 * @property {string} ability What it was to use.
 * @property {string} reason One of the [refusals](#refusals).
 * @property {string} [item] Only for a scenario's `equip` that the unit does not qualify for: the item.
 * @property {boolean} [unseen] Only if it is `blocked` by terrain that also hides its target: `true`. The unit's own team does not get this field, and is told `not_visible`.
 * @property {Step[]} [why] Only on request: [the steps](#the-field-why) that led to it.
 */

/**
 * The rules could not be replaced, and the old ones stay.
 * @typedef {object} ReloadFailedEvent
 * @property {number} tick
 * @property {"reload_failed"} event
 * @property {string} message Why not.
 */

/**
 * The rules were replaced between two ticks.
 * @typedef {object} ReloadedEvent
 * @property {number} tick
 * @property {"reloaded"} event
 * @property {string} content_hash The hash of the new content.
 * @property {string[]} changes What differs, as lines of text.
 */

/**
 * A unit is taken out without being killed.
 * @typedef {object} RemovedEvent
 * @property {number} tick
 * @property {"removed"} event
 * @property {string} unit The unit.
 */

/**
 * What a client may ask, other than an order or an admin's command.
 * @typedef {(
 *   | {type: "ready"}
 *   | {type: "path", unit?: string | null, to: Point}
 *   | {type: "save"}
 *   | {type: "leave"}
 *   | {type: "inspect", unit?: string | null}
 *   | {type: "watch", team?: string | null}
 *   | {type: "seek", tick?: number | null}
 *   | {type: "why", tick: number}
 * )} Request
 */

/**
 * @typedef {"admin" | "spectator" | "player" | "guest"} RoleName
 */

/**
 * A seat, as clients are told of it.
 * @typedef {object} Seat
 * @property {string} name
 * @property {string} team
 * @property {SeatKind} kind
 * @property {boolean} held A player has it, so its brains are not called.
 * @property {boolean} connected
 * @property {boolean} [by_admin] An admin has taken it with `sit`.
 * @property {boolean} [wants_rematch] Its player has asked for another match.
 */

/**
 * @typedef {"team" | "unit"} SeatKind
 */

/**
 * The order that selects an ability: its `use`, and the argument that names the ability.
 * @typedef {object} SelectedBy
 * @property {string} use
 * @property {string} param
 */

/**
 * A unit selects a style or an ability. The event has only one of those two fields.
 * @typedef {object} SelectedEvent
 * @property {number} tick
 * @property {"selected"} event
 * @property {string} unit The unit.
 * @property {string | null} [style] The style, or null for none.
 * @property {string | null} [ability] The ability, or null for none.
 */

/**
 * Why a projectile is over.
 * @typedef {"hit" | "wall" | "range" | "script" | "area"} ShotEnd
 */

/**
 * A unit enters during the match.
 * @typedef {object} SpawnedEvent
 * @property {number} tick
 * @property {"spawned"} event
 * @property {string} unit The new unit.
 * @property {string} type Its type.
 * @property {string | null} team Its team.
 * @property {Point} at Where it enters.
 * @property {string | null} source The unit that spawned it.
 */

/**
 * A projectile ends.
 * @typedef {object} SpentEvent
 * @property {number} tick
 * @property {"spent"} event
 * @property {string | null} source Its user.
 * @property {string | null} ability The ability that it comes from.
 * @property {Point} at Where it ends, or the cell of wall that it strikes. Its `ended` hook has the near side.
 * @property {number} id Which projectile it is.
 * @property {ShotEnd} reason `hit`, `wall`, `range`, `script`, or an `area` has stopped it.
 */

/**
 * A picture, or a sheet of frames. [Art and sound](art.md) has examples.
 * @typedef {object} Sprite
 * @property {string} file The path in its pack of a PNG, WebP or SVG picture, or of a sheet's JSON from Aseprite.
 * @property {any[] | null} grid Cuts the picture into frames of this width and height. They count from 0, row by row.
 * @property {number} margin The pixels around the grid.
 * @property {number} spacing The pixels between its frames.
 * @property {number | null} frame The frame to show when no animation plays.
 * @property {Record<string, string | Animation>} animations By state: `idle`, `moving`, `attacking`, `hurt` or `dying`. A key such as `moving_NE` is for one facing. Text names a tag from Aseprite.
 * @property {Facing | null} faces The way that the picture points. It is turned from there to where its owner faces.
 * @property {boolean} flips It is seen from the side, so it is mirrored and not turned.
 * @property {boolean} aims On a layer: it points where the unit aims, or as the mount of its name does.
 * @property {number | null} scale Multiplies its size.
 * @property {any[] | null} anchor The point that it stands on and turns about, from `[0, 0]` at the top left to `[1, 1]`. Without one, its middle.
 * @property {any[] | null} offset On a layer: how far its anchor is from that of the unit's sprite, in that sprite's pixels.
 * @property {boolean} tint Its whites and greys take the look's colour, or else the team's.
 * @property {boolean} pixelated Its pixels stay sharp when it is enlarged.
 */

/**
 * @typedef {object} Standing
 * @property {string | null} broken Why the files do not load, or why the match cannot take them.
 * @property {string[]} unused The changes that only a new match would use.
 * @property {FaultGroup[]} faults
 */

/**
 * @typedef {object} Stat
 * @property {string} name
 * @property {number} value
 * @property {number | null} max Only a pool has one.
 * @property {number} base
 * @property {Modifier[]} modifiers
 */

/**
 * A base stat changes for good.
 * @typedef {object} StatChangedEvent
 * @property {number} tick
 * @property {"stat_changed"} event
 * @property {string} unit The unit.
 * @property {string} stat The stat.
 * @property {number} base Its new base.
 * @property {number} change What was added to it.
 */

/**
 * @typedef {"playing" | "paused" | "waiting" | "ended"} State
 */

/**
 * @typedef {object} Status
 * @property {string} match
 * @property {string} scenario
 * @property {string | null} description
 * @property {State} state
 * @property {string[]} waiting_for The seats that the next tick waits for.
 * @property {Mode} mode
 * @property {number} speed
 * @property {number} tick
 * @property {number} first_tick
 * @property {number} last_tick
 * @property {number} round
 * @property {string | null} winner
 * @property {boolean} replay
 * @property {boolean} unfinished It is a replay that stops before its match had ended.
 * @property {Seat[]} seats
 * @property {boolean} [offers_rematch] Its players may ask for another match.
 * @property {number | null} [next_match_in] The seconds until another match takes its place, if one is about to.
 * @property {string} content_hash
 * @property {BundleStatus[]} bundles
 */

/**
 * A unit gains a status.
 * @typedef {object} StatusAddedEvent
 * @property {number} tick
 * @property {"status_added"} event
 * @property {string} unit The bearer.
 * @property {string} status The status.
 * @property {string | null} source The giver.
 * @property {number | null} until Its last tick, or null if it has none or counts turns.
 * @property {number} [turns] Only if it counts turns: how many it has.
 * @property {boolean} renewed Whether it prolongs one that the unit had.
 */

/**
 * Why a status is over.
 * @typedef {"expired" | "cleansed" | "replaced" | "left" | "giver_gone"} StatusEnd
 */

/**
 * A unit loses a status, or one stack of it.
 * @typedef {object} StatusEndedEvent
 * @property {number} tick
 * @property {"status_ended"} event
 * @property {string} unit The bearer.
 * @property {string} status The status.
 * @property {StatusEnd} reason It `expired`, was `cleansed`, was `replaced` by a newer stack, its bearer `left` the aura, the area or the channel that gave it, or its giver is gone and it has `ends_with_giver`, which is `giver_gone`.
 */

/**
 * One entry in the `why` of a `damage` or a `refused` event.
 * @typedef {object} Step
 * @property {string} text
 * @property {number | null} value The amount after this step. For a refusal, the number that it is about.
 * @property {string | null} file
 * @property {number | null} line
 */

/**
 * A move is cut short. A `drive` reports only the first tick of a contact, and may slide on.
 * @typedef {object} StoppedEvent
 * @property {number} tick
 * @property {"stopped"} event
 * @property {string} unit The unit that was moving.
 * @property {Point} at Where it is stopped.
 * @property {MoveReason} reason The move was a `step`, a `push` or a `drive`, or a `travel` that met an unseen unit.
 * @property {string} by A `wall` or a `unit`.
 * @property {string | null} other The unit in the way.
 */

/**
 * A team.
 * @typedef {object} Team
 * @property {string} alliance The name under which it wins.
 * @property {Record<string, number>} stats Those of its own stats, and of the match's, that the viewer may read.
 */

/**
 * A cell becomes another terrain. Only the teams that see the cell are told.
 * @typedef {object} TerrainChangedEvent
 * @property {number} tick
 * @property {"terrain_changed"} event
 * @property {Point} at The cell.
 * @property {string} from What it was.
 * @property {string} to What it is now.
 */

/**
 * A picture whose bottom left lies on that of its cell, moved by `offset`.
 * @typedef {object} Tile
 * @property {Cel} cel
 * @property {Point} offset
 * @property {Point} size The width and height at which it is drawn, in Tiled's pixels.
 */

/**
 * @typedef {object} TileLayer
 * @property {number} opacity
 * @property {Point} offset
 * @property {number[]} cells Row by row. 0 is empty. Any other is 16 times a tile's place from 1, plus Tiled's four flags.
 */

/**
 * The visible layers of a map from Tiled.
 * @typedef {object} TileMap
 * @property {Point} cell The width and height of a cell, in Tiled's pixels.
 * @property {Point} pitch Those pixels from one column of the match's map to the next, and from one row to the next.
 * @property {boolean} transposed Tiled's x is the match's y.
 * @property {boolean} isometric A cell is a diamond in Tiled. The match's x runs down to the right, and its y down to the left.
 * @property {Tile[]} tiles
 * @property {TileLayer[]} layers From the bottom up.
 */

/**
 * A unit becomes another type.
 * @typedef {object} TransformedEvent
 * @property {number} tick
 * @property {"transformed"} event
 * @property {string} unit The unit.
 * @property {string} from The type that it was.
 * @property {string} to The type that it is now.
 */

/**
 * A turn of one side.
 * @typedef {object} Turn
 * @property {string | null} team Whose it is.
 * @property {string | null} unit By initiative: the unit, if the viewer sees it.
 * @property {number} round The first is 1.
 * @property {boolean} is_over The next starts on the coming tick.
 */

/**
 * Where sides take turns, one is over.
 * @typedef {object} TurnEndedEvent
 * @property {number} tick
 * @property {"turn_ended"} event
 * @property {string | null} team Whose turn it was.
 * @property {string | null} unit By initiative: the unit whose turn it was.
 * @property {number} round The round, from 1.
 */

/**
 * Where sides take turns, one begins.
 * @typedef {object} TurnStartedEvent
 * @property {number} tick
 * @property {"turn_started"} event
 * @property {string | null} team Whose turn it is.
 * @property {string | null} unit By initiative: the unit whose turn it is.
 * @property {number} round The round, from 1.
 */

/**
 * A slot is emptied.
 * @typedef {object} UnequippedEvent
 * @property {number} tick
 * @property {"unequipped"} event
 * @property {string} unit The unit.
 * @property {string} item What it takes off.
 * @property {string} slot The slot.
 */

/**
 * A living unit.
 * @typedef {object} Unit
 * @property {string} name What orders and events call it.
 * @property {string} type The name of its type.
 * @property {string | null} team The team that it fights for.
 * @property {Point} at Where it is.
 * @property {Point | null} [footprint] The columns and rows that it covers from there, if it covers several cells.
 * @property {Point | null} [box] On the plane, the width and height of a body that is a box, which is centred there.
 * @property {number | null} [heading] The compass bearing that it faces, where it has one.
 * @property {Record<string, number>} [mounts] On the plane, the bearing of each of its mounts.
 * @property {Record<string, number>} stats The stats that the viewer may read. A pool shows its current value.
 * @property {Record<string, number>} max The maximum of each of those that is a pool.
 * @property {boolean} [concealed] It is hidden from enemies that do not detect it.
 * @property {boolean} [blocks_sight] It hides what is behind it, as a shut door does.
 * @property {string[]} [statuses] The statuses in force on it.
 * @property {Record<string, number | null>} [cooldowns] For each ability, the ticks after this one until it is ready, or `None` if it never will be. Empty for the viewer's enemies, unless the rules reveal them.
 * @property {Record<string, number>} [cooldown_turns] For each ability whose wait counts turns, how many of those are left.
 * @property {Record<string, string>} [equipped] The item in each filled slot.
 * @property {Record<string, number>} [items] What it carries. Empty for the units of other teams.
 * @property {string[]} [passengers] The names of the units that it carries. Empty for the units of other teams.
 * @property {ListedOrder[]} [orders] Its orders that travel, hold or were queued: first what is under way, and then what waits. Empty for the units of other teams.
 * @property {Point | null} [rally] Where the units that it spawns are sent. Only its own team is told.
 */

/**
 * A passenger is set down.
 * @typedef {object} UnloadedEvent
 * @property {number} tick
 * @property {"unloaded"} event
 * @property {string} unit The passenger.
 * @property {string} carrier The unit that carried it.
 * @property {Point} at Where it stands now.
 */

/**
 * An order has passed its checks and is paid for.
 * @typedef {object} UsedEvent
 * @property {number} tick
 * @property {"used"} event
 * @property {string} unit The user.
 * @property {string} ability What it uses.
 * @property {string | null} target The unit aimed at.
 * @property {Point} at The place aimed at.
 * @property {number} use The number of this use.
 * @property {any} [args] The order's arguments, only if it has any.
 */

/**
 * What is on the map after a tick, or the part of it that one team can know.
 * @typedef {object} View
 * @property {number} tick The last tick played.
 * @property {Unit[]} units The living units, in the order that they entered.
 * @property {Projectile[]} projectiles The shots in flight.
 * @property {Area[]} areas The areas on the ground.
 * @property {ChangedCell[]} [terrain] The cells whose terrain is not that of the map, as the viewer last saw them.
 * @property {Record<string, any>} published What scripts have published, by name.
 * @property {Turn | null} [turn] Where sides take turns: the one that is being played, or has just ended.
 * @property {Record<string, Team>} [teams] Each team by name, in a match with alliances or shared stats.
 */

/**
 * What a client wants to be sent of the map.
 * @typedef {object} Viewport
 * @property {Point[] | null} [area] Its top left and bottom right positions, both included. Without it, the whole map.
 * @property {number | null} [most_units] While the client knows of no more units than this, it gets everything. With more than this in the area, it gets none of them.
 */

/**
 * When to turn an order's `target` into the cheapest `path` there.
 * @typedef {"now" | "next"} Way
 */

/**
 * A definition's words in another language.
 * @typedef {object} Wording
 * @property {string | null} [display_name] What players call it.
 * @property {string | null} [description] A sentence about it.
 */

export {};
