// Foragers wander until they are hungry, and then eat from a bush: forage SPECS AGENTS TICKS

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "warband.h"

// Ticks that are not timed, in which buffers grow.
enum { WARM_UP = 30 };

// The codes of this game's handlers.
enum { EAT };

// An entity's id is its row. Foragers have the first, and bushes the rest.
typedef struct {
    size_t agents, entities;
    WbVec2 *positions;
    float *hunger, *berries;
    WbTicket *eaten;
    uint64_t *bare;
    uint64_t meals, digest;
} Meadow;

static void check(WbResult result) {
    if (result != WB_RESULT_OK) {
        fprintf(stderr, "%s\n", wb_last_error());
        exit(2);
    }
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fprintf(stderr, "out of memory\n");
        exit(2);
    }
    return memory;
}

static double micros(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static uint64_t mix(uint64_t digest, uint64_t word) { return (digest ^ word) * 0x100000001b3u; }

static WbEngine *make_engine(const char *specs) {
    WbEngine *engine;
    check(wb_create(NULL, &engine));
    check(wb_declare_column(engine, "position", WB_DATA_TYPE_POSITION));
    check(wb_declare_column(engine, "hunger", WB_DATA_TYPE_NUMBER));
    check(wb_declare_column(engine, "berries", WB_DATA_TYPE_NUMBER));
    check(wb_declare_handler(engine, "eat", EAT, &(WbParam){.name = "berries", .data_type = WB_DATA_TYPE_NUMBER}, 1));
    check(wb_load(engine, &(WbSource){.name = specs}, 1, NULL, 0));
    return engine;
}

static Meadow plant(WbEngine *engine, size_t agents) {
    size_t entities = agents + agents / 4, side = (size_t)sqrt((double)agents) | 1;
    Meadow meadow = {
        .agents = agents,
        .entities = entities,
        .positions = allocate(entities, sizeof(WbVec2)),
        .hunger = allocate(agents, sizeof(float)),
        .berries = allocate(entities, sizeof(float)),
        .eaten = allocate(agents, sizeof(WbTicket)),
        .bare = allocate(agents, sizeof(uint64_t)),
    };
    for (uint64_t id = 0; id < entities; id++) {
        bool is_bush = id >= agents;
        uint64_t plot = is_bush ? (id - agents) * 4 : id;
        meadow.positions[id] = (WbVec2){(float)(plot % side * 4 + (is_bush ? 2 : 0)), (float)(plot / side * 4)};
        meadow.berries[id] = is_bush ? 6.0f : NAN;
        if (!is_bush) meadow.hunger[id] = (float)(id * 37 % 100) / 128.0f;
        check(wb_spawn(engine, &id, 1, is_bush ? "bush" : "forager"));
    }
    return meadow;
}

static WbReport decide(WbEngine *engine, const Meadow *meadow) {
    check(wb_set_positions(engine, "position", 0, meadow->positions, meadow->entities, 0));
    check(wb_set_numbers(engine, "hunger", 0, meadow->hunger, meadow->agents, 0));
    check(wb_set_numbers(engine, "berries", 0, meadow->berries, meadow->entities, 0));
    WbReport report;
    check(wb_tick(engine, &report));
    return report;
}

static void play(WbEngine *engine, Meadow *meadow, const WbReport *report) {
    size_t eaten = 0, bare = 0;
    for (size_t i = 0; i < meadow->agents; i++) meadow->hunger[i] += 1.0f / 256.0f;
    for (size_t i = 0; i < report->command_count; i++) {
        const WbCommand *command = &report->commands[i];
        if (command->kind != WB_COMMAND_KIND_START || command->handler != EAT) continue;
        uint64_t agent = command->ticket.agent, bush = command->context.target;
        meadow->hunger[agent] = 0.0f;
        meadow->berries[bush] -= report->args[command->first_arg].value.number;
        if (meadow->berries[bush] <= 0.0f) {
            meadow->bare[bare++] = bush;
            meadow->positions[bush] = (WbVec2){NAN, NAN};
            meadow->berries[bush] = NAN;
        }
        meadow->eaten[eaten++] = command->ticket;
        meadow->digest = mix(mix(mix(meadow->digest, report->tick), agent), bush);
    }
    for (size_t i = 0; i < report->steering_count; i++) {
        const WbSteer *steer = &report->steering[i];
        meadow->positions[steer->agent].x += steer->velocity.x / 30.0f;
        meadow->positions[steer->agent].y += steer->velocity.y / 30.0f;
    }
    meadow->meals += eaten;
    check(wb_finish(engine, meadow->eaten, eaten, WB_STATUS_DONE));
    check(wb_despawn(engine, meadow->bare, bare));
}

static void print_outcome(WbEngine *engine, const Meadow *meadow) {
    uint64_t digest = meadow->digest, checksum;
    for (size_t i = 0; i < meadow->agents; i++) {
        uint32_t bits[2];
        memcpy(bits, &meadow->positions[i], sizeof bits);
        digest = mix(mix(digest, bits[0]), bits[1]);
    }
    decide(engine, meadow);
    check(wb_checksum(engine, &checksum));
    printf("meals %" PRIu64 " digest %016" PRIx64 " checksum %016" PRIx64 "\n", meadow->meals, digest, checksum);
}

int main(int argc, char **argv) {
    int agents = argc == 4 ? atoi(argv[2]) : 0, ticks = argc == 4 ? atoi(argv[3]) : 0;
    if (agents < 1 || ticks < 1) {
        fprintf(stderr, "usage: forage SPECS AGENTS TICKS\n");
        return 2;
    }
    WbEngine *engine = make_engine(argv[1]);
    Meadow meadow = plant(engine, (size_t)agents);

    double in_engine = 0, in_frame = 0, timed = ticks > WARM_UP ? ticks - WARM_UP : 1;
    for (int tick = 0; tick < ticks; tick++) {
        double began = micros();
        WbReport report = decide(engine, &meadow);
        double decided = micros();
        play(engine, &meadow, &report);
        if (tick >= WARM_UP) {
            in_engine += decided - began;
            in_frame += micros() - began;
        }
    }
    print_outcome(engine, &meadow);
    printf("engine_us %.1f frame_us %.1f\n", in_engine / timed, in_frame / timed);

    check(wb_destroy(engine));
    free(meadow.positions);
    free(meadow.hunger);
    free(meadow.berries);
    free(meadow.eaten);
    free(meadow.bare);
    return 0;
}
