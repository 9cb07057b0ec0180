// Quarrel: a scripted modding engine for tick-based combat. Link with -lquarrel.
//
// Results   A function that can fail returns a QuarrelStatus, and quarrel_last_error() says why.
//           It gives its results through its last arguments. On a failure, a new handle is NULL.
// Pointers  What you pass in is only read during the call, and stays yours. Text is UTF-8 and ends
//           with a NUL. NULL is an error, unless the function says what it means or the pointer is
//           to an array of no items.
// Buffers   `buffer` has room for `capacity` items. `count`, unless it is NULL, gets how many there
//           are. If they do not fit, the result is QUARREL_SHORT_BUFFER and nothing else is written.
//           Text also needs room for its NUL, which is not counted.
// Handles   Give each to its `_free` function, in any order: none needs another to stay alive. A
//           handle is a number that is never used twice, so a freed one is an error and no crash.
//           Freeing NULL does nothing.
// Threads   Any thread may call any function. Calls on one handle take turns.
// Teams     Where a function takes `team`, it gives only what that team knows. NULL is everything.

#ifndef QUARREL_H
#define QUARREL_H

// cbindgen writes this file from engine/bindings/c/src.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call went. Later releases may add codes.
typedef enum {
  // It was done.
  QUARREL_OK = 0,
  // A pointer is NULL, text is not UTF-8, or an argument is malformed.
  QUARREL_BAD_ARGUMENT = 1,
  // A handle has been freed, or is of another kind.
  QUARREL_BAD_HANDLE = 2,
  // The result does not fit in the buffer.
  QUARREL_SHORT_BUFFER = 3,
  // Packs do not load. The message has each diagnostic, with its file and line.
  QUARREL_BAD_CONTENT = 4,
  // A unit, an index, an ability, a team, a position, a tick or a field does not exist.
  QUARREL_NOT_FOUND = 5,
  // A snapshot, a save or a replay cannot be read or written.
  QUARREL_STORAGE = 6,
  // The match cannot be carried over to that content.
  QUARREL_CANNOT_RELOAD = 7,
  // The content's files cannot be watched.
  QUARREL_CANNOT_WATCH = 8,
  // A replay does not play as it was recorded.
  QUARREL_DIVERGED = 9,
  // A bug in Quarrel, or no thread could be started. After a bug, the handle can only be freed.
  QUARREL_INTERNAL = 10,
} QuarrelStatus;

// The shape of a map.
typedef enum {
  QUARREL_SQUARE = 0,
  // Odd rows are shifted right.
  QUARREL_HEX = 1,
  // Positions are metres.
  QUARREL_PLANE = 2,
} QuarrelSpace;

// What an order is aimed at.
typedef enum {
  // Nothing.
  QUARREL_AIM_NONE = 0,
  // The unit whose index is `target`.
  QUARREL_AIM_UNIT = 1,
  // The position `x`, `y`. On a grid, both are whole.
  QUARREL_AIM_AT = 2,
  // The position that lies `x`, `y` from the unit.
  QUARREL_AIM_OFFSET = 3,
  // The direction `target`: 0 is N, and 1 to 7 go clockwise from NE to NW.
  QUARREL_AIM_TOWARD = 4,
} QuarrelAim;

// Loaded packs and a scenario. It never changes, and any number of matches can play it.
typedef struct QuarrelContent QuarrelContent;

// Events, a view or a definition: a copy that never changes. A `path` into it is a JSON Pointer, such
// as "/0/amount" or "/look/colour", and "" is all of it. A field that is null counts as absent.
typedef struct QuarrelData QuarrelData;

// Which packs to load, and with what settings.
typedef struct QuarrelLoader QuarrelLoader;

// A match in progress.
typedef struct QuarrelMatch QuarrelMatch;

// An open replay or save. It holds its own packs.
typedef struct QuarrelReplay QuarrelReplay;

// Loads content again, on a thread of its own, whenever its files are saved.
typedef struct QuarrelWatcher QuarrelWatcher;

// A file of a pack, in memory.
typedef struct {
  // Within the pack, such as "scripts/wolf.lua".
  const char *path;
  const uint8_t *bytes;
  size_t count;
} QuarrelFile;

// How a match stands.
typedef struct {
  // The pace of the match in real time.
  double ticks_per_second;
  // The last tick played. 0 before the first.
  uint32_t tick;
  bool is_over;
  // Where sides take turns: a step would only wait for a team that has been taken over.
  bool awaits_orders;
} QuarrelState;

// An order for one tick.
typedef struct {
  // Its name. Orders that share one pointer look it up once.
  const char *ability;
  // The index of the unit that is to use it.
  uint32_t unit;
  // A QuarrelAim, which says which of the fields below are read.
  uint32_t aim;
  uint32_t target;
  double x;
  double y;
} QuarrelOrder;

// `x` goes right and `y` down.
typedef struct {
  double x;
  double y;
} QuarrelPoint;

// A living unit.
typedef struct {
  // What events and orders by name call it.
  const char *name;
  // The name of its type.
  const char *kind;
  // NULL if it has none.
  const char *team;
  // What a QuarrelOrder calls it. It never comes to mean another unit of the match.
  uint32_t index;
  // On a grid, its top left cell. On the plane, its centre.
  QuarrelPoint at;
  // The columns and rows that it covers. On the plane, its box or its diameter.
  QuarrelPoint size;
  // Its compass bearing in degrees, or NaN if it has none.
  double heading;
  // NaN if the team may not know it.
  double hp;
  double max_hp;
} QuarrelUnit;

// A projectile or a homing shot.
typedef struct {
  // The `id` of its events.
  uint64_t id;
  // What fired it. Either may be NULL.
  const char *ability;
  const char *team;
  QuarrelPoint at;
} QuarrelShot;

// An area on the ground.
typedef struct {
  // The `id` of its events.
  uint64_t id;
  // What made it. Either may be NULL.
  const char *ability;
  const char *team;
  QuarrelPoint at;
  double radius;
  // The cells that it covers. The plane has none.
  const QuarrelPoint *cells;
  size_t cell_count;
  // The tick of its next strike, or 0 if there is none.
  uint32_t strikes;
} QuarrelArea;

// A piece of terrain on the plane.
typedef struct {
  // A polygon's corners, or a circle's centre.
  const QuarrelPoint *corners;
  size_t corner_count;
  // A circle's radius. 0 for a polygon.
  double radius;
  // Its place in the frame's `terrains`.
  uint16_t terrain;
} QuarrelObstacle;

// What there is to draw after a tick. It is a copy that never changes, so any thread may read it. All
// that it points to lasts until quarrel_frame_free. Later releases may add fields at its end.
typedef struct {
  uint32_t tick;
  QuarrelSpace space;
  // In cells or metres.
  uint32_t width;
  uint32_t height;
  // The team or the alliance that won. NULL for a draw, or while the match goes on.
  const char *winner;
  // In the order that they entered.
  const QuarrelUnit *units;
  size_t unit_count;
  const QuarrelShot *shots;
  size_t shot_count;
  const QuarrelArea *areas;
  size_t area_count;
  // The names of the terrains on the map.
  const char *const *terrains;
  size_t terrain_count;
  // On a grid, `cells[y * width + x]` is a place in `terrains`. The plane has none.
  const uint16_t *cells;
  size_t cell_count;
  // On the plane, what lies on the floor, to be drawn in this order. A grid has none.
  const QuarrelObstacle *obstacles;
  size_t obstacle_count;
} QuarrelFrame;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, or "" if none has. The text is the library's, and lasts
// until another call fails on this thread.
const char *quarrel_last_error(void);

// The library's version, such as "0.1.0". The text lasts for good.
const char *quarrel_version(void);

// A loader that knows only `std`, with its modules and brains.
QuarrelStatus quarrel_loader_new(QuarrelLoader **out);

QuarrelStatus quarrel_loader_free(QuarrelLoader *loader);

// Loads this pack too, as `--pack` does: a folder, a bundle, or the name of an embedded pack.
QuarrelStatus quarrel_loader_add_pack(QuarrelLoader *loader, const char *pack);

// Copies in a pack that is not on disk. It goes by the name in its pack.toml, and is loaded where a
// scenario, another pack or quarrel_loader_add_pack names it. A folder of that name in the working folder
// wins over it.
QuarrelStatus quarrel_loader_embed_pack(QuarrelLoader *loader,
                                        const QuarrelFile *files,
                                        size_t count);

// Sets an option or a field, as `--set` does: "ability.bolt.reach.range" to "9", say.
QuarrelStatus quarrel_loader_set(QuarrelLoader *loader, const char *path, const char *value);

// Reads the packs as they are now, with a scenario: a file, or "pack/name".
QuarrelStatus quarrel_loader_load(const QuarrelLoader *loader,
                                  const char *scenario,
                                  QuarrelContent **out);

QuarrelStatus quarrel_content_free(QuarrelContent *content);

// What loaded, but is likely not what was meant: a list of texts.
QuarrelStatus quarrel_content_warnings(const QuarrelContent *content, QuarrelData **out);

// A definition after inheritance and patches, such as that of the "unit" "archer", with its `look`.
// Keys that were left to their defaults are absent.
QuarrelStatus quarrel_content_definition(const QuarrelContent *content,
                                         const char *kind,
                                         const char *name,
                                         QuarrelData **out);

// Starts watching the files of `content`, which is what `loader` loaded for `scenario`.
QuarrelStatus quarrel_watcher_new(const QuarrelLoader *loader,
                                  const char *scenario,
                                  const QuarrelContent *content,
                                  QuarrelWatcher **out);

QuarrelStatus quarrel_watcher_free(QuarrelWatcher *watcher);

// Takes what came of the latest save, without waiting: new content for quarrel_match_reload, or
// QUARREL_BAD_CONTENT. With nothing new, `out` gets NULL.
QuarrelStatus quarrel_watcher_poll(QuarrelWatcher *watcher, QuarrelContent **out);

// A match before its first tick. A `seed` of NULL, and 0 `ticks`, leave those to the scenario.
QuarrelStatus quarrel_match_new(const QuarrelContent *content,
                                const uint64_t *seed,
                                uint32_t ticks,
                                QuarrelMatch **out);

// Also ends its recording, as quarrel_match_stop_recording does. It is freed even if that fails.
QuarrelStatus quarrel_match_free(QuarrelMatch *match);

// Plays one tick. Once the match is over, it does nothing. A script that fails is no error: it gives a
// `fault` event.
QuarrelStatus quarrel_match_step(QuarrelMatch *match);

QuarrelStatus quarrel_match_state(const QuarrelMatch *match, QuarrelState *out);

// The events of the last step, as a list of the objects that `quarrel run --json` prints.
QuarrelStatus quarrel_match_events(const QuarrelMatch *match, const char *team, QuarrelData **out);

// Reports only these kinds of event from now on, which is faster and changes nothing else. A name that
// is not one of the engine's own brings all the events that content emits.
QuarrelStatus quarrel_match_subscribe(QuarrelMatch *match,
                                      const char *const *kinds,
                                      size_t count);

// Everything about the match, for panels: stats, cooldowns, statuses, items, the turn, and what scripts
// have published. It costs far more than a frame, and lists the same units in the same order.
QuarrelStatus quarrel_match_view(const QuarrelMatch *match,
                                 const char *team,
                                 QuarrelData **out);

// One stat of each unit that a frame would now list, in that order. A pool shows its current value, and
// a stat that the team may not know is NaN.
QuarrelStatus quarrel_match_stat(const QuarrelMatch *match,
                                 const char *team,
                                 const char *stat,
                                 double *buffer,
                                 size_t capacity,
                                 size_t *count);

// A hash of the whole match, as 32 digits. It takes about as long as a snapshot.
QuarrelStatus quarrel_match_hash(const QuarrelMatch *match,
                                 char *buffer,
                                 size_t capacity,
                                 size_t *count);

// A new handle to the content that it is playing.
QuarrelStatus quarrel_match_content(const QuarrelMatch *match, QuarrelContent **out);

// Carries the match over to other content. On any error it stays as it was. Units keep their indices.
QuarrelStatus quarrel_match_reload(QuarrelMatch *match,
                                   const QuarrelContent *content);

// Gives an order for the next tick. It is JSON, with the keys of a scenario's order apart from `tick`:
// {"unit": "ada", "use": "shoot", "target": "grim", "repeat": true}. An order that cannot be carried
// out is no error: it gives a `refused` event.
QuarrelStatus quarrel_match_order(QuarrelMatch *match,
                                  const char *order);

// Gives orders by index for the next tick, which play just as they would have by name. On any error,
// none is given.
QuarrelStatus quarrel_match_order_batch(QuarrelMatch *match,
                                        const QuarrelOrder *orders,
                                        size_t count);

// Stops a team's brains, or starts them again. Either way, its units' standing orders end.
QuarrelStatus quarrel_match_take_over(QuarrelMatch *match, const char *team, bool taken);

// Where sides take turns: ends the present one, once the orders that have been given are done.
QuarrelStatus quarrel_match_end_turn(QuarrelMatch *match);

// The index of a unit, living or dead. It counts the units that entered the match before it.
QuarrelStatus quarrel_match_unit_index(const QuarrelMatch *match, const char *name, uint32_t *out);

// What orders and events call the unit of an index, living or dead.
QuarrelStatus quarrel_match_unit_name(const QuarrelMatch *match,
                                      uint32_t index,
                                      char *buffer,
                                      size_t capacity,
                                      size_t *count);

// The units, shots, areas and terrain as they are now.
QuarrelStatus quarrel_match_frame(const QuarrelMatch *match,
                                  const char *team,
                                  const QuarrelFrame **out);

// Unlike a handle, a frame is real memory: do not read it or free it again.
QuarrelStatus quarrel_frame_free(const QuarrelFrame *frame);

QuarrelStatus quarrel_data_free(QuarrelData *data);

// The length of a list. One that is absent has 0.
QuarrelStatus quarrel_data_count(const QuarrelData *data, const char *path, size_t *out);

// A number. True is 1, and false is 0.
QuarrelStatus quarrel_data_number(const QuarrelData *data, const char *path, double *out);

// A text as it is, or anything else as JSON.
QuarrelStatus quarrel_data_text(const QuarrelData *data,
                                const char *path,
                                char *buffer,
                                size_t capacity,
                                size_t *count);

// The whole match as of its last tick, without its content or the orders given since.
QuarrelStatus quarrel_match_snapshot(const QuarrelMatch *match,
                                     uint8_t *buffer,
                                     size_t capacity,
                                     size_t *count);

// A new match from a snapshot, given the content that it was playing.
QuarrelStatus quarrel_match_restore(const QuarrelContent *content,
                                    const uint8_t *snapshot,
                                    size_t count,
                                    QuarrelMatch **out);

// Writes the match with its packs, for quarrel_replay_open. It replaces no file but a save, and that
// only once the new one is whole.
QuarrelStatus quarrel_match_save(const QuarrelMatch *match,
                                 const char *path);

// Records the match from here to its end, in place of any recording in progress. It replaces no file
// but a replay, and that only once the new one has ended.
QuarrelStatus quarrel_match_record(QuarrelMatch *match,
                                   const char *path);

// Ends any recording. A write that failed never stops the match, and is reported here.
QuarrelStatus quarrel_match_stop_recording(QuarrelMatch *match);

// Opens a replay or a save. One that was cut short opens as far as it is whole.
QuarrelStatus quarrel_replay_open(const char *path, QuarrelReplay **out);

QuarrelStatus quarrel_replay_free(QuarrelReplay *replay);

// The first and the last tick that it holds. A save holds one.
QuarrelStatus quarrel_replay_ticks(const QuarrelReplay *replay, uint32_t *first, uint32_t *last);

// What there was to draw after a tick, whichever release recorded it. Going forward is quickest.
QuarrelStatus quarrel_replay_frame(QuarrelReplay *replay,
                                   uint32_t tick,
                                   const char *team,
                                   const QuarrelFrame **out);

// The events of a tick, as quarrel_match_events gives them.
QuarrelStatus quarrel_replay_events(QuarrelReplay *replay,
                                    uint32_t tick,
                                    const char *team,
                                    QuarrelData **out);

// A match that plays on from just after a tick. As it is stepped, it takes the orders and reloads that
// the rest of the recording has.
QuarrelStatus quarrel_replay_resume(const QuarrelReplay *replay,
                                    uint32_t tick,
                                    QuarrelMatch **out);

// Plays all of it again, and compares every event and hash.
QuarrelStatus quarrel_replay_verify(const QuarrelReplay *replay);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* QUARREL_H */
