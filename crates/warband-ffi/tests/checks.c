// Checks the library through its header, as a C program sees it: checks SPECS

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "warband.h"

#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define OK(call) EXPECT((call) == WB_RESULT_OK)
#define HAS(text, part) EXPECT(strstr(text, part) != NULL)
#define FAILS(call, code, part) EXPECT((call) == WB_RESULT_##code && strstr(wb_last_error(), part) != NULL)

enum { HEAL = 7, WORK = 9 };

typedef struct {
    bool armed;
    WbVec2 position;
    float health;
    uint64_t rival;
} Unit;

static const uint64_t ids[] = {0, 1, 2, 3};
static const char *specs;
static const char *text;
static WbEngine *engine;
static WbResult reentry;

static void expect(bool holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "checks.c:%d: %s\nlast error: %s\n", line, what, wb_last_error());
        exit(1);
    }
}

static float trusts(void *user, uint64_t from, uint64_t to) {
    uint32_t now;
    *(WbResult *)user = wb_now(engine, &now);
    return from == 0 && to != 3 ? 1.0f : 0.0f;
}

static void begin(void) {
    OK(wb_destroy(engine));
    OK(wb_create(NULL, &engine));
    OK(wb_declare_column(engine, "armed", WB_DATA_TYPE_BOOL));
    OK(wb_declare_column(engine, "position", WB_DATA_TYPE_POSITION));
    OK(wb_declare_column(engine, "health", WB_DATA_TYPE_NUMBER));
    OK(wb_declare_column(engine, "rival", WB_DATA_TYPE_ID));
    OK(wb_declare_global(engine, "night", WB_DATA_TYPE_BOOL));
    OK(wb_declare_lists(engine, "patients"));
    OK(wb_declare_relation(engine, "trusts", trusts, &reentry));
    const WbValue two = {.data_type = WB_DATA_TYPE_NUMBER, .number = 2};
    const WbParam params[] = {{"care", WB_DATA_TYPE_NUMBER, true, two}, {"dose", WB_DATA_TYPE_NUMBER, false, two}};
    OK(wb_declare_handler(engine, "heal", HEAL, params, 2));
    OK(wb_declare_handler(engine, "work", WORK, NULL, 0));
    FAILS(wb_spawn(engine, ids, 1, "medic"), NO_SPECS, "load");
    OK(wb_load(engine, &(WbSource){.name = specs}, 1, &(WbSetting){"dose", "8"}, 1));

    const Unit units[] = {{false, {0.5f, 0.5f}, 100, 2}, {true, {1.5f, 0.5f}, 90, 0}, {false, {0.5f, 1.5f}, 40, 0},
                          {false, {0.5f, 2.5f}, 10, WB_NONE}};
    OK(wb_set_bools(engine, "armed", 0, &units->armed, 4, sizeof(Unit)));
    OK(wb_set_positions(engine, "position", 0, &units->position, 4, sizeof(Unit)));
    OK(wb_set_numbers(engine, "health", 0, &units->health, 4, sizeof(Unit)));
    OK(wb_set_ids(engine, "rival", 0, &units->rival, 4, sizeof(Unit)));
    OK(wb_set_lists(engine, "patients", (uint32_t[]){0, 3}, 2, ids + 1, 3));
}

static WbReport tick(void) {
    WbReport report;
    OK(wb_tick(engine, &report));
    return report;
}

// The first event of this name in the last tick.
static const WbEvent *event(const char *name) {
    const WbEvent *events;
    size_t count;
    OK(wb_events(engine, &events, &count));
    for (size_t i = 0; i < count; i++) {
        if (events[i].name == wb_name(name)) return &events[i];
    }
    return NULL;
}

static const WbCommand *await_start(const char *action) {
    for (int waited = 0; waited < 40; waited++) {
        WbReport report = tick();
        for (size_t i = 0; i < report.command_count; i++) {
            if (report.commands[i].action == wb_name(action)) return &report.commands[i];
        }
    }
    expect(false, action, __LINE__);
    return NULL;
}

static WbValue evaluate(const char *expression, uint64_t agent) {
    WbValue value;
    OK(wb_evaluate(engine, expression, agent, &value));
    return value;
}

static void columns_hold_what_was_last_set_and_are_otherwise_missing(void) {
    EXPECT(evaluate("health", 2).number == 40 && evaluate("rival", 0).id == 2);
    OK(wb_set_numbers(engine, "health", 6, (float[]){3}, 1, 0));
    EXPECT(evaluate("health", 2).number == 40 && evaluate("health", 6).number == 3);
    EXPECT(evaluate("health", 5).data_type == WB_DATA_TYPE_NONE && evaluate("health", 7).data_type == WB_DATA_TYPE_NONE);
    OK(wb_set_global(engine, "night", (WbValue){.data_type = WB_DATA_TYPE_BOOL, .number = 0}));
    EXPECT(evaluate("calm", 1).number == 1 && evaluate("calm", 0).number == 0);
    OK(wb_set_global(engine, "night", (WbValue){.data_type = WB_DATA_TYPE_BOOL, .number = 1}));
    EXPECT(evaluate("calm", 1).number == 0);
}

static void a_command_starts_with_its_arguments_and_stops_when_finished(void) {
    OK(wb_spawn(engine, ids, 1, "medic"));
    WbReport report = tick();
    WbCommand start = report.commands[0];
    EXPECT(report.command_count == 1 && start.handler == HEAL && start.context.target == 2 && start.arg_count == 2);
    EXPECT(report.args[0].value.number == 2 && report.args[1].value.number == 8 && reentry == WB_RESULT_BUSY);
    OK(wb_text(engine, report.args[1].name, &text));
    EXPECT(strcmp(text, "dose") == 0 && fabsf(event("heal")->score - 0.6f) < 1e-6f);
    FAILS(wb_fail(engine, &start.ticket, 1, NULL), NULL_ARGUMENT, "`why`");
    OK(wb_fail(engine, &start.ticket, 1, "no bandages"));
    WbCommand stop = tick().commands[0];
    EXPECT(stop.kind == WB_COMMAND_KIND_STOP && stop.handler == HEAL && stop.outcome == WB_OUTCOME_FAILED);
    EXPECT(stop.ticket.serial == start.ticket.serial && event("heal")->reason == WB_REASON_FAILED);
    OK(wb_text(engine, event("heal")->why, &text));
    EXPECT(strcmp(text, "no bandages") == 0 && event("heal")->leaf == wb_name("heal"));
    FAILS(wb_finish(engine, &start.ticket, 1, WB_STATUS_DONE), STALE_TICKET, "has ended");
}

static void decisions_are_explained(void) {
    OK(wb_spawn(engine, ids, 1, "medic"));
    OK(wb_explain(engine, 0, WB_FORMAT_JSON, &text));
    HAS(text, "\"standing\":\"starts\"");
    OK(wb_why_not(engine, 0, "sleep", WB_FORMAT_JSON, &text));
    HAS(text, "not_offered");
    OK(wb_set_numbers(engine, "health", 1, (float[]){NAN, NAN}, 2, 0));
    tick();
    OK(wb_take_missing_inputs(engine, &text));
    HAS(text, "\"action\":\"heal\"");
}

static void one_guest_claims_the_bed(void) {
    OK(wb_spawn(engine, ids, 2, "guest"));
    OK(wb_spawn(engine, ids + 2, 1, "bed"));
    EXPECT(tick().command_count == 1);
    OK(wb_claims(engine, &text));
    HAS(text, "\"owner\":2");
    OK(wb_despawn(engine, ids + 2, 1));
    EXPECT(tick().commands[0].outcome == WB_OUTCOME_CANCELLED);
}

static void a_goal_is_planned_and_followed(void) {
    OK(wb_spawn(engine, ids, 1, "soldier"));
    OK(wb_set_goal(engine, ids, 1, "victory", NULL, 0));
    WbTicket arm = await_start("arm")->ticket;
    OK(wb_goals(engine, 0, &text));
    HAS(text, "\"win\"");
    OK(wb_set_bools(engine, "armed", 0, (bool[]){true}, 1, 0));
    OK(wb_finish(engine, &arm, 1, WB_STATUS_DONE));
    await_start("win");
}

static void an_order_takes_a_squads_member_round_a_wall(void) {
    uint64_t squad, order;
    const uint64_t *members;
    size_t count;
    WbMembership membership;
    OK(wb_spawn(engine, ids, 2, "soldier"));
    OK(wb_form_squad(engine, "squad", WB_NONE, ids, 2, &squad));
    OK(wb_members(engine, squad, &members, &count));
    OK(wb_membership(engine, 1, &membership));
    EXPECT(count == 2 && members[1] == 1 && membership.owner == squad);
    OK(wb_set_map(engine, 8, 8, (uint8_t[64]){0}, 64));
    OK(wb_set_terrain(engine, 3, 0, 1, 6, WB_TERRAIN_WALL));
    WbIssue issue = wb_default_issue();
    issue.context.place = (WbVec2){6.5f, 0.5f};
    issue.issuer = squad;
    EXPECT(wb_empty_context().target == WB_NONE && isnan(wb_empty_context().amount));
    OK(wb_order(engine, ids, 1, "advance", &issue, &order));
    WbVec2 at = {0.5f, 0.5f};
    float furthest = 0;
    for (int ticks = 0; ticks < 400 && !event("order_done"); ticks++) {
        WbReport report = tick();
        if (report.steering_count == 0) continue;
        at = (WbVec2){at.x + report.steering->velocity.x / 30, at.y + report.steering->velocity.y / 30};
        furthest = fmaxf(furthest, at.y);
        OK(wb_set_positions(engine, "position", 0, &at, 1, 0));
    }
    EXPECT(event("order_done") && event("order_done")->subject == wb_name("advance") && at.x > 5.5f && furthest > 5.9f);
}

static void noises_messages_and_damage_reach_an_agent(void) {
    OK(wb_spawn(engine, ids, 3, "soldier"));
    OK(wb_noise(engine, "shot", &(WbNoise){2, {0.5f, 0.5f}, 0.25f}, 1));
    EXPECT(await_start("look")->ticket.agent == 0);
    OK(wb_send(engine, 2, ids + 1, 1, "hello", NULL));
    EXPECT(await_start("answer")->ticket.agent == 1);
    OK(wb_hurt(engine, &(WbHit){2, 1, 5}, 1));
    EXPECT(await_start("avenge")->context.target == 1);
}

static void only_the_one_whose_turn_it_is_thinks(void) {
    WbReport report;
    OK(wb_spawn(engine, ids, 2, "soldier"));
    OK(wb_set_goal(engine, ids, 2, "victory", NULL, 0));
    OK(wb_think(engine, ids + 1, 1, &report));
    EXPECT(report.decisions == 1 && report.command_count == 1 && report.commands->action == wb_name("win"));
    FAILS(wb_think(engine, ids, 3, &report), NOT_SPAWNED, "entity 2");
    EXPECT(report.commands->ticket.agent == 1 && event("win") && tick().tick == 1);
}

static void lost_goodwill_starts_a_war(void) {
    WbAccord accord;
    OK(wb_spawn(engine, ids, 2, "realm"));
    OK(wb_accord(engine, 0, 1, &accord));
    EXPECT(accord.stance == WB_STANCE_NONE);
    tick();
    OK(wb_sway(engine, 0, 1, -0.75f));
    tick();
    OK(wb_accord(engine, 1, 0, &accord));
    EXPECT(accord.stance == WB_STANCE_WAR && accord.since == 1 && accord.goodwill == -0.75f && event("war_declared"));
}

static void a_restored_or_cloned_engine_has_the_same_future(void) {
    const uint8_t *saved;
    size_t count;
    uint64_t unbroken, again;
    WbEngine *clone;
    OK(wb_spawn(engine, ids, 1, "medic"));
    OK(wb_save(engine, &saved, &count));
    OK(wb_clone(engine, &clone));
    tick();
    OK(wb_checksum(engine, &unbroken));
    FAILS(wb_restore(engine, saved, count - 1), BAD_SNAPSHOT, "cut short");
    OK(wb_restore(engine, saved, count));
    for (int run = 0; run < 2; run++) {
        EXPECT(tick().command_count == 1);
        OK(wb_checksum(engine, &again));
        EXPECT(again == unbroken);
        if (run == 0) {
            OK(wb_destroy(engine));
            engine = clone;
        }
    }
}

static void height(void *user, const WbValue *args, size_t count, WbValue *value) {
    EXPECT(count == 2 && user == &engine);
    if (args[0].data_type == WB_DATA_TYPE_POSITION) value->number = args[0].position.x * args[1].number;
}

static void ridge(void *user, const WbQuery *query, WbContexts *list) {
    EXPECT(query->agent == 1 && query->arg_count == 2 && query->args[1].position.y == 0 && user == NULL);
    WbContext context = wb_empty_context();
    context.place = query->centre;
    for (int step = 0; step < (int)query->args[0].number; step++) {
        context.place.x += query->args[1].position.x;
        OK(wb_add_contexts(list, &context, 1));
    }
}

static void an_input_and_a_fetcher_get_their_arguments(void) {
    const WbValue ten = {.data_type = WB_DATA_TYPE_NUMBER, .number = 10};
    const WbParam of_height[] = {{"at", WB_DATA_TYPE_POSITION, false, ten}, {"slope", WB_DATA_TYPE_NUMBER, true, ten}};
    const WbParam of_ridge[] = {{"steps", WB_DATA_TYPE_NUMBER, true, ten}, {"along", WB_DATA_TYPE_POSITION, false, ten}};
    const char *hills =
        "{\"expressions\": {\"own\": \"height(self)\", \"far\": \"count(ridge(1000, point(1, 0)))\"},"
        " \"actions\": {\"climb\": {\"contexts\": {\"fetch\": \"ridge\", \"along\": [1, 0], \"within\": 4},"
        "   \"considerations\": [{\"input\": \"height(place, 2)\", \"hi_mark\": 100}], \"do\": \"work\"}},"
        " \"brains\": {\"goat\": {\"actions\": [\"climb\"]}}}";
    FAILS(wb_declare_fetcher(engine, "ridge", of_ridge, 2, NULL, NULL), NULL_ARGUMENT, "`fetch`");
    FAILS(wb_declare_fetcher(engine, "ridge", (WbParam[]){*of_ridge, *of_ridge}, 2, ridge, NULL), INVALID, "two parameters");
    FAILS(wb_declare_input(engine, "height", WB_DATA_TYPE_NONE, of_height, 2, height, NULL), INVALID, "`data_type`");
    FAILS(wb_add_contexts(NULL, NULL, 0), NULL_ARGUMENT, "`list`");
    OK(wb_declare_input(engine, "height", WB_DATA_TYPE_NUMBER, of_height, 2, height, &engine));
    OK(wb_declare_fetcher(engine, "ridge", of_ridge, 2, ridge, NULL));
    FAILS(wb_load(engine, &(WbSource){"bad", "{\"expressions\": {\"e\": \"height(3)\"}}"}, 1, NULL, 0), BAD_SPECS, "position");
    OK(wb_load(engine, &(WbSource){"hills", hills}, 1, NULL, 0));
    OK(wb_spawn(engine, ids + 1, 1, "goat"));
    EXPECT(evaluate("own", 1).number == 15 && evaluate("own", 7).data_type == WB_DATA_TYPE_NONE);
    EXPECT(evaluate("far", 1).number == 1000);
    EXPECT(await_start("climb")->context.place.x == 5.5f && fabsf(event("climb")->score - 0.11f) < 1e-6f);
}

// The id of the only checksum that differs between two lists.
static uint64_t only_difference(const WbChecksum *ours, const WbChecksum *theirs, size_t count) {
    uint64_t found = WB_NONE;
    for (size_t i = 0; i < count; i++) {
        if (ours[i].checksum == theirs[i].checksum) continue;
        EXPECT(found == WB_NONE && ours[i].id == theirs[i].id);
        found = ours[i].id;
    }
    return found;
}

static void checksums_name_the_part_and_the_entity_that_differ(void) {
    WbEngine *peer;
    const WbChecksum *ours, *theirs;
    size_t count;
    OK(wb_spawn(engine, ids, 3, "soldier"));
    OK(wb_clone(engine, &peer));
    OK(wb_set_need(peer, 1, "rest", 1));
    OK(wb_checksums(engine, &ours, &count));
    OK(wb_checksums(peer, &theirs, &count));
    OK(wb_text(engine, only_difference(ours, theirs, count), &text));
    OK(wb_entity_checksums(engine, text, &ours, &count));
    OK(wb_entity_checksums(peer, "needs", &theirs, &count));
    EXPECT(count == 3 && only_difference(ours, theirs, count) == 1);
    FAILS(wb_entity_checksums(engine, "neds", &ours, &count), INVALID, "did you mean `needs`?");
    OK(wb_destroy(peer));
}

static void a_profile_names_the_games_inputs_and_fetchers(void) {
    WbReport report;
    OK(wb_spawn(engine, ids, 1, "medic"));
    for (int ticks = 0; ticks < 600; ticks++) OK(wb_tick_profiled(engine, &report));
    OK(wb_take_profile(engine, &text));
    EXPECT(report.tick == 599 && strstr(text, "\"trusts\"") && strstr(text, "\"patients\""));
    OK(wb_take_profile(engine, &text));
    HAS(text, "\"phases\":[]");
}

static void specs_with_errors_leave_those_in_force(void) {
    OK(wb_spawn(engine, ids, 1, "medic"));
    FAILS(wb_load(engine, &(WbSource){"new", "{\n\"brians\": {}}"}, 1, NULL, 0), BAD_SPECS, "did you mean `brains`?");
    OK(wb_diagnostics(engine, &text));
    HAS(text, "\"line\":2");
    await_start("heal");
    OK(wb_load(engine, &(WbSource){"new", "{\"brains\": {\"medic\": {}}}"}, 1, NULL, 0));
    EXPECT(tick().commands[0].handler == HEAL && event("heal")->reason == WB_REASON_REDEFINED);
}

static void a_3d_games_own_move_is_updated(void) {
    const char *chase = "{\"brains\": {\"hound\": {\"actions\": [\"chase\"]}}, \"actions\": {\"chase\": {\"period\": 0,"
                        "\"do\": {\"handler\": \"move\", \"args\": {\"to\": \"rival.position\"}}}}}";
    OK(wb_declare_move(engine, 11));
    FAILS(wb_request_updates(engine, "wrok"), INVALID, "work");
    OK(wb_load(engine, &(WbSource){.name = "chase", .json = chase}, 1, NULL, 0));
    FAILS(wb_set_map_transform(engine, (WbVec2){0, 0}, 0), INVALID, "size");
    OK(wb_spawn(engine, ids, 1, "hound"));
    for (int step = 0; step < 2; step++) {
        const WbVec3 rival = {1, 2, (float)step};
        OK(wb_set_vectors(engine, "position", 2, &rival, 1, 0, WB_GROUND_PLANE_XZ));
        const WbReport report = tick();
        EXPECT(report.command_count == 1 && report.commands->handler == 11);
        EXPECT(report.commands->kind == (step == 0 ? WB_COMMAND_KIND_START : WB_COMMAND_KIND_UPDATE));
        EXPECT(report.args[report.commands->first_arg].value.position.y == rival.z);
    }
    EXPECT(tick().command_count == 0);
}

static void misuse_gives_a_code_and_a_message(void) {
    const float one = 1;
    FAILS(wb_tick(NULL, &(WbReport){0}), NULL_ARGUMENT, "`engine`");
    FAILS(wb_tick(engine, NULL), NULL_ARGUMENT, "`report`");
    FAILS(wb_spawn(engine, NULL, 1, "medic"), NULL_ARGUMENT, "`entities`");
    FAILS(wb_spawn(engine, ids, 1, NULL), NULL_ARGUMENT, "`kind`");
    FAILS(wb_spawn(engine, ids, 1, "\xff"), INVALID, "UTF-8");
    FAILS(wb_spawn(engine, ids, 1, "medik"), INVALID, "did you mean `medic`?");
    OK(wb_spawn(engine, ids + 1, 1, "medic"));
    FAILS(wb_spawn(engine, ids, 3, "medic"), ALREADY_SPAWNED, "1 of 3 failed, first at index 1");
    OK(wb_despawn(engine, ids, 3));
    FAILS(wb_despawn(engine, ids, 1), NOT_SPAWNED, "entity 0");
    FAILS(wb_finish(engine, NULL, 0, 3), INVALID, "`status` must be 0 to 2");
    FAILS(wb_set_numbers(engine, "armed", 0, &one, 1, 0), INVALID, "number columns that were declared: health");
    FAILS(wb_set_numbers(engine, "health", SIZE_MAX, &one, 1, 0), INVALID, "at most");
    FAILS(wb_set_numbers(engine, "health", 0, &one, 1, 1), INVALID, "`stride`");
    FAILS(wb_set_lists(engine, "patients", (uint32_t[]){0, 5}, 2, ids, 4), INVALID, "`offsets`");
    FAILS(wb_set_global(engine, "night", (WbValue){.data_type = WB_DATA_TYPE_ID}), INVALID, "is a boolean");
    FAILS(wb_set_map(engine, 2, 2, (uint8_t[]){0, 0, 9, 0}, 4), INVALID, "`terrain`");
    FAILS(wb_declare_column(engine, "night", WB_DATA_TYPE_NUMBER), INVALID, "declared already");
    OK(wb_destroy(engine));
    FAILS(wb_tick(engine, &(WbReport){0}), STALE_ENGINE, "destroyed");
    FAILS(wb_destroy(engine), STALE_ENGINE, "destroyed");
    FAILS(wb_create(&(WbConfig){0}, &engine), INVALID, "wb_default_config");
}

enum { MEDICS = 12, ROUNDS = 30, STYLES = 4 };

// The id of a unit in one of its lives: an index, a negative number, a generational handle, or like a pointer.
static uint64_t styled_id(int style, int unit, int life) {
    const int64_t serial = life * MEDICS + unit;
    const uint64_t all[STYLES] = {(uint64_t)unit, (uint64_t)(-2 - 2 * serial), (uint64_t)life << 32 | (uint64_t)unit,
                                  UINT64_C(0x7F3A00000040) + ((uint64_t)serial << 32)};
    return all[style];
}

// Medics in a line heal their worst hurt neighbour, and one is replaced in each round. Notes whom each starts to heal.
static void play(int style, int healed[ROUNDS][MEDICS]) {
    const char *json = "{'expressions': {'health': 'self.health'}, 'brains': {'medic': {'think': 0, 'actions': ['heal']}},"
                       " 'actions': {'heal': {'contexts': {'fetch': 'within', 'range': 2.5}, 'margin': 0, 'do': 'work',"
                       " 'considerations': [{'input': 'target.health', 'hi_mark': 100, 'curve': 'antilinear'}]}}}";
    char quoted[400] = {0};
    for (size_t i = 0; json[i]; i++) quoted[i] = json[i] == '\'' ? '"' : json[i];
    OK(wb_declare_column(engine, "row_id", WB_DATA_TYPE_ID));
    OK(wb_load(engine, &(WbSource){"medics", quoted}, 1, NULL, 0));
    uint64_t units[MEDICS];
    for (int unit = 0; unit < MEDICS; unit++) units[unit] = styled_id(style, unit, 0);
    OK(wb_spawn(engine, units, MEDICS, "medic"));
    for (int round = 0; round < ROUNDS; round++) {
        const int replaced = round * 5 % MEDICS;
        const uint64_t dead = units[replaced];
        units[replaced] = styled_id(style, replaced, round + 1);
        OK(wb_despawn(engine, &dead, 1));
        OK(wb_spawn(engine, &units[replaced], 1, "medic"));
        for (int unit = 0; unit < MEDICS; unit++) {
            // Ids that are not indices have other rows in every round.
            const size_t row = (size_t)(style % 2 ? (unit + round) % MEDICS : unit);
            OK(wb_set_ids(engine, "row_id", row, &units[unit], 1, 0));
            OK(wb_set_positions(engine, "position", row, &(WbVec2){(float)unit, 0}, 1, 0));
            OK(wb_set_numbers(engine, "health", row, &(float){(float)((unit * 37 + round / 3 * 53) % 97)}, 1, 0));
        }
        EXPECT((evaluate("health", dead).data_type == WB_DATA_TYPE_NONE) == (style != 0));
        const WbReport report = tick();
        for (const WbCommand *it = report.commands; it < report.commands + report.command_count; it++) {
            for (int pair = 0; pair < MEDICS * MEDICS && it->kind == WB_COMMAND_KIND_START; pair++) {
                const int medic = pair / MEDICS, patient = pair % MEDICS;
                if (it->ticket.agent == units[medic] && it->context.target == units[patient]) healed[round][medic] = patient + 1;
            }
        }
    }
}

static void a_game_is_the_same_with_any_kind_of_id(void) {
    FAILS(wb_spawn(engine, &(uint64_t){styled_id(1, 0, 0)}, 1, "medic"), INVALID, "row_id");
    int healed[STYLES][ROUNDS][MEDICS] = {{{0}}};
    for (int style = 0; style < STYLES; style++) {
        begin();
        play(style, healed[style]);
        EXPECT(memcmp(healed[style], healed[0], sizeof healed[0]) == 0);
    }
    // Units 0 to 4 begin with 0, 37, 74, 14 and 51 health.
    EXPECT(healed[0][0][2] == 1 && healed[0][0][4] == 4);
}

static bool contains(const uint8_t *bytes, size_t count, const char *part) {
    for (size_t at = 0; at + strlen(part) <= count; at++) {
        if (memcmp(bytes + at, part, strlen(part)) == 0) return true;
    }
    return false;
}

static void a_recording_holds_names_notes_and_marks(void) {
    const uint8_t *bytes;
    size_t count;
    FAILS(wb_recording(engine, &bytes, &count), BAD_RECORDING, "wb_record_last");
    FAILS(wb_record_last(engine, -1, 0, 0), INVALID, "seconds");
    FAILS(wb_record_to_file(engine, "no such folder/game.wbr", 0), BAD_RECORDING, "no such folder");
    OK(wb_record_last(engine, 30, 16, 0));
    FAILS(wb_recording(engine, &bytes, &count), BAD_RECORDING, "no tick");
    OK(wb_spawn(engine, ids, 1, "medic"));
    OK(wb_set_name(engine, 0, "Florence"));
    tick();
    OK(wb_note(engine, 0, "she is stuck"));
    OK(wb_mark(engine, (WbVec2){1, 2}, "the ford"));
    OK(wb_check_recording(engine));
    OK(wb_stop_recording(engine));
    OK(wb_note(engine, WB_NONE, "too late"));
    OK(wb_recording(engine, &bytes, &count));
    EXPECT(contains(bytes, count, "Florence") && contains(bytes, count, "she is stuck") && contains(bytes, count, "the ford"));
    EXPECT(!contains(bytes, count, "too late"));
}

int main(int argc, char **argv) {
    void (*const checks[])(void) = {
        columns_hold_what_was_last_set_and_are_otherwise_missing,
        a_command_starts_with_its_arguments_and_stops_when_finished,
        decisions_are_explained,
        one_guest_claims_the_bed,
        a_goal_is_planned_and_followed,
        an_order_takes_a_squads_member_round_a_wall,
        noises_messages_and_damage_reach_an_agent,
        only_the_one_whose_turn_it_is_thinks,
        lost_goodwill_starts_a_war,
        a_restored_or_cloned_engine_has_the_same_future,
        an_input_and_a_fetcher_get_their_arguments,
        a_3d_games_own_move_is_updated,
        checksums_name_the_part_and_the_entity_that_differ,
        a_profile_names_the_games_inputs_and_fetchers,
        a_recording_holds_names_notes_and_marks,
        specs_with_errors_leave_those_in_force,
        a_game_is_the_same_with_any_kind_of_id,
        misuse_gives_a_code_and_a_message,
    };
    EXPECT(argc == 2 && wb_abi_version() == WB_ABI_VERSION);
    specs = argv[1];
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        begin();
        checks[i]();
    }
    OK(wb_destroy(engine));
    printf("%zu checks passed\n", sizeof checks / sizeof *checks);
    return 0;
}
