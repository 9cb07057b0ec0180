// Uses every function of the C library, rightly and wrongly. It runs in an empty folder, and prints
// the hash that check.py compares with the command line's.
//
//   api SIEGE

#define _POSIX_C_SOURCE 200809L
#include <locale.h>
#include <math.h>
#include <quarrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define CHECK(truth) check(truth, #truth, __LINE__)
#define OK(call) CHECK((call) == QUARREL_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(quarrel_last_error(), words))
#define SAME(a, b) CHECK(strcmp(a, b) == 0)

static void check(bool holds, const char *what, int line) {
  if (!holds) {
    fprintf(stderr, "api.c:%d: %s\nlast error: %s\n", line, what, quarrel_last_error());
    exit(EXIT_FAILURE);
  }
}

typedef struct {
  char text[256];
} Text;

static Text text_at(const QuarrelData *data, const char *path) {
  Text found;
  OK(quarrel_data_text(data, path, found.text, sizeof found.text, NULL));
  return found;
}

static Text hash_of(const QuarrelMatch *match) {
  Text hash;
  OK(quarrel_match_hash(match, hash.text, sizeof hash.text, NULL));
  return hash;
}

static void write_file(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void step(QuarrelMatch *match, int ticks) {
  while (ticks-- > 0) {
    OK(quarrel_match_step(match));
  }
}

static double hp_of(const QuarrelMatch *match, size_t row) {
  double hp[8];
  OK(quarrel_match_stat(match, NULL, "hp", hp, 8, NULL));
  return hp[row];
}

// The pack `spar`: ash jabs björk, who has 20 hp. Cedar is out of everyone's sight.

#define MANIFEST "name = 'spar'\nversion = '1.0.0'"
#define BOXER "[rules]\nsight = 2\n[unit.boxer]\nstats.hp = 20\nlook.colour = '#ff0000'\n"
#define RULES(ability)                                                                             \
  BOXER "abilities = ['" ability "']\n[ability." ability "]\nreach.range = 1\n"                    \
        "effects.hurt = { type = 'damage', amount = { lua = 'jab.amount' } }\n"
#define SCRIPT(body) "local jab = {}\nfunction jab.amount()\n" body "\nend\nreturn jab"
#define BOUT                                                                                       \
  "map = '......#.'\nunit = [{ name = 'ash', type = 'boxer', team = 'red', at = [0, 0] },\n"       \
  "{ name = 'bj\xc3\xb6rk', type = 'boxer', team = 'blue', at = [1, 0] },\n"                       \
  "{ name = 'cedar', type = 'boxer', team = 'blue', at = [7, 0] }]"

static const QuarrelOrder JAB = {.ability = "jab", .unit = 0, .aim = QUARREL_AIM_UNIT, .target = 1};

static QuarrelFile file_of(const char *path, const char *text) {
  return (QuarrelFile){path, (const uint8_t *)text, strlen(text)};
}

static QuarrelStatus load_spar(const char *rules, const char *script, QuarrelContent **content) {
  QuarrelFile files[] = {file_of("pack.toml", MANIFEST), file_of("rules.toml", rules),
                         file_of("scripts/jab.lua", script), file_of("scenarios/bout.toml", BOUT)};
  QuarrelLoader *loader;
  OK(quarrel_loader_new(&loader));
  OK(quarrel_loader_embed_pack(loader, files, 4));
  QuarrelStatus status = quarrel_loader_load(loader, "spar/bout", content);
  OK(quarrel_loader_free(loader));
  return status;
}

static QuarrelMatch *start(const QuarrelContent *content) {
  QuarrelMatch *match;
  OK(quarrel_match_new(content, NULL, 0, &match));
  return match;
}

static void jab(QuarrelMatch *match) {
  OK(quarrel_match_order_batch(match, &JAB, 1));
  step(match, 1);
}

static void bad_content_names_its_line(void) {
  QuarrelContent *content = (QuarrelContent *)8;
  FAILS(load_spar(BOXER "abilities = ['nope']", "", &content), QUARREL_BAD_CONTENT, "rules.toml:6");
  CHECK(content == NULL);
  FAILS(load_spar(RULES("jab"), SCRIPT("return )"), &content), QUARREL_BAD_CONTENT, "jab.lua:3");
}

static void a_failing_script_is_an_event(void) {
  QuarrelContent *content;
  QuarrelData *events;
  double line;
  OK(load_spar(RULES("jab"), SCRIPT("error('ouch')"), &content));
  QuarrelMatch *match = start(content);
  OK(quarrel_match_subscribe(match, (const char *[]){"fault"}, 1));
  jab(match);
  OK(quarrel_match_events(match, NULL, &events));
  SAME(text_at(events, "/0/event").text, "fault");
  CHECK(strstr(text_at(events, "/0/message").text, "ouch"));
  OK(quarrel_data_number(events, "/0/line", &line));
  CHECK(line == 3 && hp_of(match, 1) == 20);
  OK(quarrel_data_free(events));
  OK(quarrel_match_free(match));
  OK(quarrel_content_free(content));
}

static void bad_arguments_are_errors(const QuarrelContent *content) {
  QuarrelMatch *match = start(content), *freed = start(content);
  const QuarrelFrame *frame;
  QuarrelData *data;
  uint32_t index;
  OK(quarrel_match_free(freed));
  QuarrelMatch *later = start(content);
  FAILS(quarrel_match_step(freed), QUARREL_BAD_HANDLE, "QuarrelMatch has been freed");
  FAILS(quarrel_match_free(freed), QUARREL_BAD_HANDLE, "freed");
  FAILS(quarrel_content_free((QuarrelContent *)later), QUARREL_BAD_HANDLE, "QuarrelContent");
  OK(quarrel_match_free(later));
  OK(quarrel_match_free(NULL));

  FAILS(quarrel_match_step(NULL), QUARREL_BAD_ARGUMENT, "`match` is NULL");
  FAILS(quarrel_loader_new(NULL), QUARREL_BAD_ARGUMENT, "`out` is NULL");
  FAILS(quarrel_match_state(match, NULL), QUARREL_BAD_ARGUMENT, "`out` is NULL");
  FAILS(quarrel_match_order(match, NULL), QUARREL_BAD_ARGUMENT, "`order` is NULL");
  FAILS(quarrel_match_hash(match, NULL, 33, NULL), QUARREL_BAD_ARGUMENT, "`buffer` is NULL");
  FAILS(quarrel_match_subscribe(match, (const char *[]){NULL}, 1), QUARREL_BAD_ARGUMENT, "kinds");
  FAILS(quarrel_match_order_batch(match, NULL, 1), QUARREL_BAD_ARGUMENT, "`orders` is NULL");
  FAILS(quarrel_match_order_batch(match, &JAB, (size_t)-1), QUARREL_BAD_ARGUMENT, "cannot have");
  OK(quarrel_match_order_batch(match, NULL, 0));
  FAILS(quarrel_match_unit_index(match, "bj\xf6rk", &index), QUARREL_BAD_ARGUMENT, "utf-8");
  FAILS(quarrel_match_unit_index(match, "cedr", &index), QUARREL_NOT_FOUND, "mean `cedar`");
  FAILS(quarrel_match_frame(match, "pink", &frame), QUARREL_NOT_FOUND, "`pink`");
  FAILS(quarrel_match_events(match, "pink", &data), QUARREL_NOT_FOUND, "`pink`");
  FAILS(quarrel_match_take_over(match, "pink", true), QUARREL_NOT_FOUND, "`pink`");
  FAILS(quarrel_match_stat(match, NULL, "luck", NULL, 0, NULL), QUARREL_NOT_FOUND, "`luck`");
  FAILS(quarrel_match_order(match, "{\"unit\": "), QUARREL_BAD_ARGUMENT, "column 9");
  FAILS(quarrel_match_order(match, "{\"uze\": 1}"), QUARREL_BAD_ARGUMENT, "`uze`");

  const struct {
    QuarrelOrder order;
    QuarrelStatus status;
    const char *words;
  } wrong[] = {
      {{.ability = "jab", .unit = 3}, QUARREL_NOT_FOUND, "index 3"},
      {{"jab", 0, QUARREL_AIM_UNIT, UINT32_MAX, 0, 0}, QUARREL_NOT_FOUND, "index 4294967295"},
      {{"jab", 0, QUARREL_AIM_AT, 0, NAN, 0}, QUARREL_NOT_FOUND, "order 1"},
      {{"jab", 0, QUARREL_AIM_TOWARD, 8, 0, 0}, QUARREL_BAD_ARGUMENT, "8 is no direction"},
      {{.ability = "jab", .aim = 5}, QUARREL_BAD_ARGUMENT, "5 is no QuarrelAim"},
      {{.ability = "kick"}, QUARREL_NOT_FOUND, "`kick`"},
      {{.ability = NULL}, QUARREL_BAD_ARGUMENT, "`ability` is NULL"},
  };
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
    QuarrelOrder both[] = {JAB, wrong[i].order};
    FAILS(quarrel_match_order_batch(match, both, 2), wrong[i].status, wrong[i].words);
  }
  step(match, 1);
  CHECK(hp_of(match, 1) == 20);
  OK(quarrel_match_free(match));
}

static void a_short_buffer_is_left_alone(const QuarrelContent *content) {
  QuarrelMatch *match = start(content);
  char name[7] = "######";
  double hp[3] = {0};
  size_t count;
  FAILS(quarrel_match_unit_name(match, 1, name, 6, &count), QUARREL_SHORT_BUFFER, "needs 7");
  CHECK(count == 6 && strcmp(name, "######") == 0);
  OK(quarrel_match_unit_name(match, 1, name, 7, &count));
  SAME(name, "bj\xc3\xb6rk");
  FAILS(quarrel_match_unit_name(match, 3, name, 7, NULL), QUARREL_NOT_FOUND, "index 3");
  FAILS(quarrel_match_stat(match, NULL, "hp", hp, 2, &count), QUARREL_SHORT_BUFFER, "needs 3");
  CHECK(count == 3 && hp[0] == 0);
  OK(quarrel_match_stat(match, "red", "hp", hp, 2, &count));
  CHECK(count == 2 && hp[1] == 20 && hp[2] == 0);
  OK(quarrel_match_free(match));
}

static void frames_and_data_outlive_their_match(const QuarrelContent *content) {
  QuarrelMatch *match = start(content);
  const QuarrelFrame *all, *red;
  QuarrelData *view, *boxer, *warnings;
  QuarrelState state;
  size_t count;
  double number;
  jab(match);
  OK(quarrel_match_state(match, &state));
  CHECK(state.tick == 1 && !state.is_over && !state.awaits_orders && state.ticks_per_second > 0);
  OK(quarrel_match_frame(match, NULL, &all));
  OK(quarrel_match_frame(match, "red", &red));
  OK(quarrel_match_view(match, "red", &view));
  jab(match);
  OK(quarrel_match_free(match));

  CHECK(all->unit_count == 3 && red->unit_count == 2 && red->tick == 1 && !red->winner);
  CHECK(red->space == QUARREL_SQUARE && red->width == 8 && red->height == 1);
  SAME(red->terrains[red->cells[5]], "floor");
  SAME(red->terrains[red->cells[6]], "wall");
  const QuarrelUnit *hit = &red->units[1];
  CHECK(hit->index == 1 && hit->at.x == 1 && hit->size.y == 1);
  CHECK(hit->hp == 17.5 && hit->max_hp == 20);
  SAME(hit->kind, "boxer");
  SAME(hit->team, "blue");
  OK(quarrel_frame_free(all));
  OK(quarrel_frame_free(red));

  OK(quarrel_data_count(view, "/units", &count));
  CHECK(count == 2);
  OK(quarrel_data_count(view, "/units/0/statuses", &count));
  CHECK(count == 0);
  SAME(text_at(view, "/units/1/stats").text, "{\"hp\":17.5}");
  FAILS(quarrel_data_number(view, "/units/2/stats/hp", &number), QUARREL_NOT_FOUND, "/units/2");
  FAILS(quarrel_data_number(view, "/units", &number), QUARREL_BAD_ARGUMENT, "no number");
  FAILS(quarrel_data_count(view, "/tick", &count), QUARREL_BAD_ARGUMENT, "no list");
  FAILS(quarrel_data_count(view, "units", &count), QUARREL_BAD_ARGUMENT, "begin with `/`");
  OK(quarrel_data_free(view));

  FAILS(quarrel_content_definition(content, "unit", "ogre", &boxer), QUARREL_NOT_FOUND, "`ogre`");
  OK(quarrel_content_definition(content, "unit", "boxer", &boxer));
  SAME(text_at(boxer, "/look/colour").text, "#ff0000");
  OK(quarrel_data_free(boxer));
  OK(quarrel_content_warnings(content, &warnings));
  SAME(text_at(warnings, "").text, "[]");
  OK(quarrel_data_free(warnings));
}

static void a_snapshot_rolls_back(const QuarrelContent *content) {
  QuarrelMatch *match = start(content), *restored;
  size_t count;
  jab(match);
  FAILS(quarrel_match_snapshot(match, NULL, 0, &count), QUARREL_SHORT_BUFFER, "room for 0");
  uint8_t *bytes = malloc(count);
  OK(quarrel_match_snapshot(match, bytes, count, NULL));
  jab(match);
  FAILS(quarrel_match_restore(content, bytes, count / 2, &restored), QUARREL_STORAGE, "snapshot");
  OK(quarrel_match_restore(content, bytes, count, &restored));
  free(bytes);
  CHECK(hp_of(restored, 1) == 17.5);
  jab(restored);
  SAME(hash_of(restored).text, hash_of(match).text);
  OK(quarrel_match_free(restored));
  OK(quarrel_match_free(match));
}

static void replays_and_saves_open(const QuarrelContent *content) {
  QuarrelMatch *match = start(content), *resumed;
  QuarrelReplay *replay;
  QuarrelContent *stored;
  QuarrelData *events;
  const QuarrelFrame *frame;
  uint32_t first, last;
  write_file("notes.txt", "mine");
  FAILS(quarrel_match_record(match, "notes.txt"), QUARREL_STORAGE, "is no replay");
  FAILS(quarrel_match_save(match, "notes.txt"), QUARREL_STORAGE, "is no save");
  FAILS(quarrel_replay_open("notes.txt", &replay), QUARREL_STORAGE, "notes.txt");
  OK(quarrel_match_record(match, "bout.replay"));
  OK(quarrel_match_stop_recording(match));
  OK(quarrel_match_record(match, "bout.replay"));
  for (int i = 0; i < 3; i++) {
    jab(match);
  }
  Text hash = hash_of(match);
  OK(quarrel_match_save(match, "bout.save"));
  OK(quarrel_match_free(match));

  OK(quarrel_replay_open("bout.replay", &replay));
  OK(quarrel_replay_verify(replay));
  OK(quarrel_replay_ticks(replay, &first, &last));
  CHECK(first == 0 && last == 3);
  for (uint32_t i = 0, ticks[] = {2, 3, 0, 1}; i < 4; i++) {
    OK(quarrel_replay_frame(replay, ticks[i], "red", &frame));
    CHECK(frame->unit_count == 2 && frame->units[1].hp == 20 - 2.5 * ticks[i]);
    OK(quarrel_frame_free(frame));
  }
  FAILS(quarrel_replay_frame(replay, 4, NULL, &frame), QUARREL_NOT_FOUND, "no tick 4");
  for (int i = 0; i < 2; i++) {
    OK(quarrel_replay_events(replay, 2, i ? "blue" : NULL, &events));
    SAME(text_at(events, "/1/amount").text, "2.5");
    OK(quarrel_data_free(events));
  }
  OK(quarrel_replay_resume(replay, 1, &resumed));
  OK(quarrel_replay_free(replay));
  step(resumed, 2);
  SAME(hash_of(resumed).text, hash.text);
  OK(quarrel_match_free(resumed));

  OK(quarrel_replay_open("bout.save", &replay));
  OK(quarrel_replay_resume(replay, 3, &resumed));
  SAME(hash_of(resumed).text, hash.text);
  OK(quarrel_match_content(resumed, &stored));
  OK(quarrel_match_free(start(stored)));
  OK(quarrel_content_free(stored));
  OK(quarrel_match_free(resumed));
  OK(quarrel_replay_free(replay));
}

static QuarrelStatus await_save(QuarrelWatcher *watcher, QuarrelContent **saved) {
  QuarrelStatus status;
  while ((status = quarrel_watcher_poll(watcher, saved)) == QUARREL_OK && !*saved) {
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  }
  return status;
}

static void saved_files_reload(const QuarrelContent *embedded) {
  QuarrelLoader *loader;
  QuarrelContent *content, *saved;
  QuarrelWatcher *watcher;
  CHECK(!mkdir("spar", 0700) && !mkdir("spar/scripts", 0700) && !mkdir("spar/scenarios", 0700));
  write_file("spar/pack.toml", MANIFEST);
  write_file("spar/rules.toml", RULES("jab"));
  write_file("spar/scripts/jab.lua", SCRIPT("return 1"));
  write_file("spar/scenarios/bout.toml", BOUT);
  OK(quarrel_loader_new(&loader));
  OK(quarrel_loader_set(loader, "unit.boxer.stats.hp", "50"));
  OK(quarrel_loader_load(loader, "spar/bout", &content));
  FAILS(quarrel_watcher_new(loader, "spar/bout", embedded, &watcher), QUARREL_CANNOT_WATCH,
        "no files");
  OK(quarrel_watcher_new(loader, "spar/bout", content, &watcher));
  QuarrelMatch *match = start(content);
  OK(quarrel_content_free(content));
  OK(quarrel_loader_free(loader));
  jab(match);

  write_file("spar/scripts/jab.lua", SCRIPT("return )"));
  FAILS(await_save(watcher, &saved), QUARREL_BAD_CONTENT, "jab.lua:3");
  write_file("spar/scripts/jab.lua", SCRIPT("return 10.5"));
  OK(await_save(watcher, &saved));
  OK(quarrel_match_reload(match, saved));
  OK(quarrel_content_free(saved));
  jab(match);
  CHECK(hp_of(match, 1) == 50 - 1 - 10.5);

  write_file("spar/rules.toml", RULES("hook"));
  OK(await_save(watcher, &saved));
  OK(quarrel_match_reload(match, saved));
  OK(quarrel_content_free(saved));
  FAILS(quarrel_match_order_batch(match, &JAB, 1), QUARREL_NOT_FOUND, "`jab`");
  OK(quarrel_watcher_free(watcher));
  OK(quarrel_match_free(match));
}

static void turns_wait_for_a_team_that_is_taken_over(void) {
  QuarrelContent *content;
  QuarrelState state;
  OK(load_spar("rules.turns = 'teams'\nunit.boxer.stats.hp = 1", "return {}", &content));
  QuarrelMatch *match = start(content);
  OK(quarrel_match_take_over(match, "red", true));
  OK(quarrel_match_take_over(match, "blue", true));
  step(match, 1);
  OK(quarrel_match_state(match, &state));
  CHECK(state.awaits_orders);
  OK(quarrel_match_end_turn(match));
  OK(quarrel_match_state(match, &state));
  CHECK(!state.awaits_orders);
  OK(quarrel_match_free(match));
  OK(quarrel_content_free(content));
}

// The orders are those that check.py gives the command line.
static void play_siege(const char *pack, const QuarrelContent *other_game) {
  QuarrelLoader *loader;
  QuarrelContent *content;
  QuarrelMatch *match;
  OK(quarrel_loader_new(&loader));
  OK(quarrel_loader_add_pack(loader, pack));
  OK(quarrel_loader_load(loader, "siege/cellar", &content));
  OK(quarrel_match_new(content, &(uint64_t){UINT64_MAX - 1}, 120, &match));
  OK(quarrel_match_order_batch(match, &(QuarrelOrder){"walk", 0, QUARREL_AIM_TOWARD, 3, 0, 0}, 1));
  step(match, 9);
  FAILS(quarrel_match_reload(match, other_game), QUARREL_CANNOT_RELOAD, "");
  OK(quarrel_match_order(match,
                         "{\"unit\":\"hero\",\"use\":\"bolt\",\"dir\":\"E\",\"repeat\":true}"));
  step(match, 111);
  printf("hash %s\n", hash_of(match).text);
  OK(quarrel_match_free(match));
  OK(quarrel_content_free(content));
  OK(quarrel_loader_free(loader));
}

int main(int argc, char **argv) {
  QuarrelContent *spar;
  CHECK(argc == 2 && setlocale(LC_ALL, ""));
  printf("quarrel %s\n", quarrel_version());
  SAME(quarrel_last_error(), "");
  // Each of these steps would go wrong under a locale with a decimal comma.
  OK(load_spar(RULES("jab"),
               SCRIPT("return tonumber('2.25') + #('%.1f'):format(1):match('%.') * 0.25"), &spar));
  bad_content_names_its_line();
  a_failing_script_is_an_event();
  bad_arguments_are_errors(spar);
  a_short_buffer_is_left_alone(spar);
  frames_and_data_outlive_their_match(spar);
  a_snapshot_rolls_back(spar);
  replays_and_saves_open(spar);
  turns_wait_for_a_team_that_is_taken_over();
  saved_files_reload(spar);
  play_siege(argv[1], spar);
  OK(quarrel_content_free(spar));
  return EXIT_SUCCESS;
}
