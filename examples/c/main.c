// Plays the wizard of examples/siege for 300 ticks, from what its team sees.
//
//   cc examples/c/main.c -Iinclude -Ltarget/release -lquarrel -o siege
//   LD_LIBRARY_PATH=target/release ./siege examples/siege [REPLAY]

#include <quarrel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const TEAM = "blue";

static void check(QuarrelStatus status) {
  if (status != QUARREL_OK) {
    fprintf(stderr, "%s\n", quarrel_last_error());
    exit(EXIT_FAILURE);
  }
}

// Stands in for a player: it shoots at the newest enemy in sight.
static void give_orders(QuarrelMatch *match, uint32_t hero) {
  const QuarrelFrame *frame;
  check(quarrel_match_frame(match, TEAM, &frame));
  for (size_t i = frame->unit_count; i-- > 0;) {
    const QuarrelUnit *unit = &frame->units[i];
    if (unit->team && strcmp(unit->team, TEAM) != 0) {
      QuarrelOrder order = {
          .ability = "bolt", .unit = hero, .aim = QUARREL_AIM_UNIT, .target = unit->index};
      check(quarrel_match_order_batch(match, &order, 1));
      break;
    }
  }
  check(quarrel_frame_free(frame));
}

static void report_deaths(const QuarrelMatch *match, uint32_t tick) {
  QuarrelData *events;
  size_t count;
  check(quarrel_match_events(match, TEAM, &events));
  check(quarrel_data_count(events, "", &count));
  for (size_t i = 0; i < count; i++) {
    char path[32], name[256];
    snprintf(path, sizeof path, "/%zu/unit", i);
    check(quarrel_data_text(events, path, name, sizeof name, NULL));
    printf("%u: %s dies\n", (unsigned)tick, name);
  }
  check(quarrel_data_free(events));
}

int main(int argc, char **argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: %s PACK [REPLAY]\n", argv[0]);
    return 2;
  }
  QuarrelLoader *loader;
  QuarrelContent *content;
  QuarrelMatch *match;
  const uint64_t seed = 7;
  check(quarrel_loader_new(&loader));
  check(quarrel_loader_add_pack(loader, argv[1]));
  check(quarrel_loader_load(loader, "siege/cellar", &content));
  check(quarrel_match_new(content, &seed, 300, &match));
  check(quarrel_content_free(content));
  check(quarrel_loader_free(loader));

  const char *const wanted[] = {"died"};
  uint32_t hero;
  check(quarrel_match_subscribe(match, wanted, 1));
  check(quarrel_match_unit_index(match, "hero", &hero));
  if (argc > 2) {
    check(quarrel_match_record(match, argv[2]));
  }

  QuarrelState state;
  do {
    give_orders(match, hero);
    check(quarrel_match_step(match));
    check(quarrel_match_state(match, &state));
    report_deaths(match, state.tick);
  } while (!state.is_over);

  char hash[33];
  check(quarrel_match_hash(match, hash, sizeof hash, NULL));
  printf("hash %s\n", hash);
  check(quarrel_match_free(match));
  return EXIT_SUCCESS;
}
