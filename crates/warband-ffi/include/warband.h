// Warband: strategy-game AI from JSON. Generated from the source of warband-ffi by bindings/generate: do not edit.
//
// - A function that can fail returns a WbResult, and wb_last_error() then says why.
// - Texts are UTF-8 and end with a zero. A pointer to an array may be null if its count is 0.
// - What you pass in is only read during the call, unless the function says otherwise.
// - Memory that the engine returns is the engine's: never free it. A `text` lasts until the engine returns another
//   `text`, and `ids` until it returns other `ids`. For anything else, the function says how long it lasts.
// - An engine serves one call at a time, from any thread. Engines are independent of each other.

#ifndef WARBAND_H
#define WARBAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// No entity. The values from `0xFFFE000000000000` to `0xFFFF7FFFFFFFFFFF` are the engine's, and all others the game's.
#define WB_NONE 18446744073709551615ull

// Changes whenever a struct or a function of this header does.
#define WB_ABI_VERSION 2

// The most rows that a column has: 2^26.
#define WB_MAX_ROWS 67108864

// How a call went.
enum WbResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // All is well.
    WB_RESULT_OK = 0,
    // A pointer that is needed was null.
    WB_RESULT_NULL_ARGUMENT = 1,
    // The engine was destroyed, or never made.
    WB_RESULT_STALE_ENGINE = 2,
    // The engine is in another call: on another thread, or the one that runs this callback.
    WB_RESULT_BUSY = 3,
    // A name is unknown, or a value is not allowed.
    WB_RESULT_INVALID = 4,
    // The specs have errors. The current specs, if any, stay in use.
    WB_RESULT_BAD_SPECS = 5,
    // No specs have been loaded yet.
    WB_RESULT_NO_SPECS = 6,
    // The entity is not in the engine.
    WB_RESULT_NOT_SPAWNED = 7,
    // The entity is in the engine already.
    WB_RESULT_ALREADY_SPAWNED = 8,
    // The ticket's call has ended.
    WB_RESULT_STALE_TICKET = 9,
    // The bytes are not a snapshot that can be restored.
    WB_RESULT_BAD_SNAPSHOT = 10,
    // A fault in Warband was caught. The engine can only be destroyed.
    WB_RESULT_PANICKED = 11,
    // A recording cannot be made or written.
    WB_RESULT_BAD_RECORDING = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbResult WbResult;
#else
typedef int32_t WbResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How two factions stand.
enum WbStance
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // They have no accord: one has no `diplomacy`, or no tick has run with both present.
    WB_STANCE_NONE = 0,
    // They are hostile.
    WB_STANCE_WAR = 1,
    // They are neutral, and lost goodwill cannot start a war yet.
    WB_STANCE_TRUCE = 2,
    // They are neutral.
    WB_STANCE_PEACE = 3,
    // They are friendly.
    WB_STANCE_ALLIANCE = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbStance WbStance;
#else
typedef int32_t WbStance;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of event.
enum WbEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // An action started.
    WB_EVENT_KIND_STARTED = 0,
    // An action stopped.
    WB_EVENT_KIND_STOPPED = 1,
    // Anything else, such as a plan found or an order done.
    WB_EVENT_KIND_NOTICE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbEventKind WbEventKind;
#else
typedef int32_t WbEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why an action stopped.
enum WbReason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The event is not a stop.
    WB_REASON_NONE = 0,
    // Its body finished.
    WB_REASON_DONE = 1,
    // Its body failed.
    WB_REASON_FAILED = 2,
    // It made no progress for as long as its timeout.
    WB_REASON_TIMED_OUT = 3,
    // The game refused one of its commands.
    WB_REASON_REJECTED = 4,
    // Another action outscored it by the hysteresis `margin`.
    WB_REASON_DISPLACED = 5,
    // Its score fell to 0.
    WB_REASON_POINTLESS = 6,
    // Whatever offered it no longer does.
    WB_REASON_WITHDRAWN = 7,
    // Its target or item was despawned.
    WB_REASON_TARGET_GONE = 8,
    // The game cancelled it.
    WB_REASON_CANCELLED = 9,
    // Its agent was despawned.
    WB_REASON_DESPAWNED = 10,
    // New specs no longer have it, or give it another body.
    WB_REASON_REDEFINED = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbReason WbReason;
#else
typedef int32_t WbReason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether a call of a handler begins, changes or has ended.
enum WbCommandKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It begins, and goes on until the game finishes it or it is stopped.
    WB_COMMAND_KIND_START = 0,
    // It has ended. Every start has exactly one stop, before the next action starts on its channel.
    WB_COMMAND_KIND_STOP = 1,
    // Its arguments have changed. Only a handler that asked with `wb_request_updates` or `wb_declare_move` gets this.
    WB_COMMAND_KIND_UPDATE = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbCommandKind WbCommandKind;
#else
typedef int32_t WbCommandKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a call of a handler ended.
enum WbOutcome
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It has not.
    WB_OUTCOME_NONE = 0,
    // It did what it was for.
    WB_OUTCOME_DONE = 1,
    // It could not.
    WB_OUTCOME_FAILED = 2,
    // It was stopped from outside.
    WB_OUTCOME_CANCELLED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbOutcome WbOutcome;
#else
typedef int32_t WbOutcome;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The form of an explanation.
enum WbFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // For programs.
    WB_FORMAT_JSON = 0,
    // For people.
    WB_FORMAT_TEXT = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbFormat WbFormat;
#else
typedef int32_t WbFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What covers a cell of the map.
enum WbTerrain
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Open ground.
    WB_TERRAIN_GROUND = 0,
    // A road.
    WB_TERRAIN_ROAD = 1,
    // Broken ground.
    WB_TERRAIN_ROUGH = 2,
    // Swamp.
    WB_TERRAIN_SWAMP = 3,
    // Water.
    WB_TERRAIN_WATER = 4,
    // Trees, which block sight.
    WB_TERRAIN_TREES = 5,
    // Rock, a building or a shut door, which blocks sight and every mover.
    WB_TERRAIN_WALL = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbTerrain WbTerrain;
#else
typedef int32_t WbTerrain;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the game says of a call.
enum WbStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It is making progress, which renews its timeout.
    WB_STATUS_RUNNING = 0,
    // It is done.
    WB_STATUS_DONE = 1,
    // It cannot be done.
    WB_STATUS_FAILED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbStatus WbStatus;
#else
typedef int32_t WbStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The plane that a 3D game's ground lies in.
enum WbGroundPlane
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Z is up, as in Unreal.
    WB_GROUND_PLANE_XY = 0,
    // Y is up, as in Unity and Godot. The `y` of the engine's positions is the game's `z`.
    WB_GROUND_PLANE_XZ = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbGroundPlane WbGroundPlane;
#else
typedef int32_t WbGroundPlane;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The types of the expression language.
enum WbDataType
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Of a value: it is missing. Of a parameter: it takes any type.
    WB_DATA_TYPE_NONE = 0,
    // A number.
    WB_DATA_TYPE_NUMBER = 1,
    // True or false.
    WB_DATA_TYPE_BOOL = 2,
    // An entity or a name.
    WB_DATA_TYPE_ID = 3,
    // A position or direction.
    WB_DATA_TYPE_POSITION = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WbDataType WbDataType;
#else
typedef int32_t WbDataType;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The list that a ContextFetcher's callback adds to. It lasts until the callback returns.
typedef struct WbContexts WbContexts;

// An engine. A pointer to one is only a handle.
typedef struct WbEngine WbEngine;

// A position or direction on the ground. One that holds a NaN is missing.
typedef struct WbVec2 {
    // Along the first axis.
    float x;
    // Along the second axis.
    float y;
} WbVec2;

// A value of any type. Only the field of its type is read; in what the engine gives, the others are missing.
typedef struct WbValue {
    // A `WbDataType`.
    int32_t data_type;
    // A number, or 1 or 0 for true or false.
    float number;
    // A position.
    struct WbVec2 position;
    // An entity or a name.
    uint64_t id;
} WbValue;

// A parameter of an input, a ContextFetcher or a handler.
typedef struct WbParam {
    // Its key in `args`.
    const char *name;
    // A `WbDataType`: what it takes.
    int32_t data_type;
    // Not 0 if specs may leave it out.
    uint32_t is_optional;
    // Its value when it is left out.
    struct WbValue fallback;
} WbParam;

// What an action applies to. A missing key is `WB_NONE` or NaN, as in `wb_empty_context()`.
typedef struct WbContext {
    // Whom or what it is aimed at.
    uint64_t target;
    // What it is done with.
    uint64_t item;
    // Where.
    struct WbVec2 place;
    // How much.
    float amount;
} WbContext;

// What a ContextFetcher is asked. The engine applies `within`, `where` and `nearest` to what it lists, so it may ignore
// `centre` and `within`, which let it do less work.
typedef struct WbQuery {
    // Whose contexts are wanted.
    uint64_t agent;
    // The context that was there before: an order's, a goal's, or the outer one of `each`.
    struct WbContext context;
    // Where distances are measured from: `around`, or the agent's position.
    struct WbVec2 centre;
    // The greatest distance wanted, or infinity.
    float within;
    // One value for each parameter, in their order. Any may be missing.
    const struct WbValue *args;
    // How many there are.
    size_t arg_count;
} WbQuery;

// A hash of one part of the state, or of one entity's share of a part.
typedef struct WbChecksum {
    // The part's name, which `wb_text` reads, or the entity.
    uint64_t id;
    // The hash.
    uint64_t checksum;
} WbChecksum;

// How an engine runs. All of it but `threads` affects results, so peers in lockstep must agree on it.
typedef struct WbConfig {
    // The seed of every random number.
    uint64_t seed;
    // Ticks a second, 1 to 1,000.
    uint32_t rate;
    // 1 keeps all work and callbacks on the caller's thread. Up to 256 gives the engine that many threads of its own,
    // and 0 one for each core.
    uint32_t threads;
    // The work that finding routes may do in one tick, in patches of the map visited, from 1.
    uint32_t route_work;
    // The work that all plan searches share in one tick, from 1.
    uint32_t plan_work;
    // What each entity adds to `plan_work`, from 0.
    uint32_t plan_work_per_entity;
    // The work after which one plan search gives up, from 1.
    uint32_t plan_search_limit;
    // How many outcomes of searches are kept for each planning domain, from 0.
    uint32_t plan_cache;
} WbConfig;

// What there is between two factions.
typedef struct WbAccord {
    // How they stand.
    WbStance stance;
    // The tick in which that began.
    uint32_t since;
    // How well they get on, from -1 to 1.
    float goodwill;
} WbAccord;

// Something that happened.
typedef struct WbEvent {
    // Its kind.
    WbEventKind kind;
    // Of a stop: why.
    WbReason reason;
    // Whom it happened to.
    uint64_t agent;
    // The name of the action, or of what a notice says, such as `plan_found`.
    uint64_t name;
    // Of a notice: the name of the goal, order or other definition that it is about, or `WB_NONE`.
    uint64_t subject;
    // What the action applies to, or what else the notice concerns.
    struct WbContext context;
    // Of a start: the score that it won with. Otherwise 0.
    float score;
    // Of a stop that failed, timed out or was rejected: the name of the leaf that failed. Otherwise `WB_NONE`.
    uint64_t leaf;
    // The name of the reason for that failure or for a failed order, or `WB_NONE`. `wb_text` has both texts until the next tick.
    uint64_t why;
} WbEvent;

// How an order is given.
typedef struct WbIssue {
    // What it applies to.
    struct WbContext context;
    // The commander that gives it and hears the reports, or `WB_NONE` for the game or a player.
    uint64_t issuer;
    // A priority above 0, or 0 for the order's own.
    float priority;
    // Not 0 if it waits for the receiver's other orders to end, instead of replacing them.
    uint32_t queue;
} WbIssue;

// A noise that the game made.
typedef struct WbNoise {
    // Who made it, or `WB_NONE`.
    uint64_t source;
    // Where.
    struct WbVec2 place;
    // How far it carries, in world units.
    float range;
} WbNoise;

// Damage that the game dealt.
typedef struct WbHit {
    // Who took it.
    uint64_t victim;
    // Who dealt it, or `WB_NONE`.
    uint64_t attacker;
    // How much, from 0.
    float amount;
} WbHit;

// One call of a handler, from its start to its stop. A ticket is never used for another.
typedef struct WbTicket {
    // Whose call it is.
    uint64_t agent;
    // Which of the agent's calls it is.
    uint32_t serial;
    // The channel that it runs on: 0 is `main`.
    uint16_t channel;
    // 0, or how many actions it runs inside.
    uint16_t depth;
} WbTicket;

// Something that the engine asks of the game.
typedef struct WbCommand {
    // The call, and whose it is.
    struct WbTicket ticket;
    // Start, stop or update.
    WbCommandKind kind;
    // The code that the handler was declared with. It is `UINT32_MAX` in the stop of a call that was restored from a
    // snapshot, if this engine has no such handler.
    uint32_t handler;
    // Of a start: the name of the action that calls the handler.
    uint64_t action;
    // Of a start or an update: what it applies to.
    struct WbContext context;
    // Of a start or an update: where its arguments begin among the report's.
    uint32_t first_arg;
    // Of a start or an update: how many arguments it has.
    uint32_t arg_count;
    // Of a stop: how the call ended.
    WbOutcome outcome;
} WbCommand;

// An argument of a command.
typedef struct WbArg {
    // Its name.
    uint64_t name;
    // Its value in the tick of the command.
    struct WbValue value;
} WbArg;

// How an agent that a stock motion is moving wants to move in this tick.
typedef struct WbSteer {
    // Who.
    uint64_t agent;
    // World units a second. It is zero once when the agent comes to rest.
    struct WbVec2 velocity;
    // The unit vector along which it wants to look.
    struct WbVec2 facing;
} WbSteer;

// What a tick produced. Its arrays last until the engine's next tick, whatever else is called.
typedef struct WbReport {
    // The tick. The first is 0.
    uint32_t tick;
    // How many agents made a decision.
    uint32_t decisions;
    // The starts, stops and updates, in the order in which to apply them.
    const struct WbCommand *commands;
    // How many there are.
    size_t command_count;
    // The arguments of all the starts and updates.
    const struct WbArg *args;
    // How many there are.
    size_t arg_count;
    // The steering.
    const struct WbSteer *steering;
    // How many agents are steered.
    size_t steering_count;
} WbReport;

// Where specs come from.
typedef struct WbSource {
    // The path of a file or folder or, with `json`, its name in error messages.
    const char *name;
    // The specs themselves, or null to read the path.
    const char *json;
} WbSource;

// A value for one of the specs' top-level `params`.
typedef struct WbSetting {
    // The parameter.
    const char *name;
    // JSON, or else a bare text.
    const char *value;
} WbSetting;

// An entity's place in the hierarchy. What it lacks is `WB_NONE`.
typedef struct WbMembership {
    // The squad or faction that it belongs to.
    uint64_t owner;
    // The name of its role there.
    uint64_t role;
    // The target that its squad has assigned to it.
    uint64_t assigned;
    // The leader of its own members.
    uint64_t leader;
} WbMembership;

// One of a 3D game's vectors.
typedef struct WbVec3 {
    // Along the first axis.
    float x;
    // Along the second axis.
    float y;
    // Along the third axis.
    float z;
} WbVec3;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// How an entity or side regards another, from -1 to 1. A side is a faction's id, or a name.
WbResult wb_attitude(struct WbEngine *engine, uint64_t of, uint64_t to, float *attitude);

// Overrides how one entity regards another or a side, from -1 to 1, for `seconds`. With 0 seconds the override
// does not expire.
WbResult wb_set_attitude(struct WbEngine *engine, uint64_t of, uint64_t to, float attitude, float seconds);

// Removes the override that `wb_set_attitude` made.
WbResult wb_reset_attitude(struct WbEngine *engine, uint64_t of, uint64_t to);

// Sets how two sides regard each other, from -1 to 1.
WbResult wb_set_sides(struct WbEngine *engine, uint64_t side, uint64_t other, float attitude);

// Sets how one side regards another, from -1 to 1, and leaves the other's view as it is.
WbResult wb_set_sides_one_way(struct WbEngine *engine, uint64_t side, uint64_t other, float attitude);

// Returns two sides to what the specs say of them.
WbResult wb_reset_sides(struct WbEngine *engine, uint64_t side, uint64_t other);

// The value of an entity's variable.
WbResult wb_variable(struct WbEngine *engine, uint64_t entity, const char *name, struct WbValue *value);

// Writes an entity's variable, with a value of its type or a missing one.
WbResult wb_set_variable(struct WbEngine *engine, uint64_t entity, const char *name, struct WbValue value);

// Declares a number of two entities that is too expensive to compute in advance, such as line of sight. Specs read it
// as `name(target)` or `name(a, b)`, and NaN is missing. `read` is kept, and called during ticks and explanations, on
// the caller's thread unless `WbConfig.threads` gives the engine its own. It must give the same answer throughout a
// tick, and must not throw or `longjmp`.
WbResult wb_declare_relation(struct WbEngine *engine, const char *name, float (*read)(void *user,
                                                                                      uint64_t from,
                                                                                      uint64_t to), void *user);

// Declares an input of a `WbDataType` that the game computes from arguments, such as `height(place)`. `read` gets one
// value for each parameter, any of which may be missing, and a missing `value` of that type, whose field it sets. A
// value of another type is missing. The rules for the callback are those of `wb_declare_relation`.
WbResult wb_declare_input(struct WbEngine *engine,
                          const char *name,
                          int32_t data_type,
                          const struct WbParam *params,
                          size_t param_count,
                          void (*read)(void *user, const struct WbValue *args, size_t arg_count, struct WbValue *value),
                          void *user);

// Declares a ContextFetcher that the game computes, with arguments if it has parameters. `fetch` lists targets, places
// or whole contexts with `wb_add_contexts`, in an order that is the same on every machine. The rules for the callback
// are those of `wb_declare_relation`.
WbResult wb_declare_fetcher(struct WbEngine *engine,
                            const char *name,
                            const struct WbParam *params,
                            size_t param_count,
                            void (*fetch)(void *user, const struct WbQuery *query, struct WbContexts *list),
                            void *user);

// Adds contexts to the list that a ContextFetcher's callback was given. Call it only from that callback.
WbResult wb_add_contexts(struct WbContexts *list, const struct WbContext *contexts, size_t count);

// A hash of the whole state, which peers in lockstep can compare.
WbResult wb_checksum(struct WbEngine *engine, uint64_t *checksum);

// A hash of each part of the state, such as `trackers` or `memory`. They last until the engine returns other checksums.
WbResult wb_checksums(struct WbEngine *engine, const struct WbChecksum **checksums, size_t *count);

// A hash of each entity's share of one part. They last until the engine returns other checksums.
WbResult wb_entity_checksums(struct WbEngine *engine,
                             const char *part,
                             const struct WbChecksum **checksums,
                             size_t *count);

// The default configuration: seed 1, 30 ticks a second, the caller's thread.
struct WbConfig wb_default_config(void);

// Declares an attribute that specs read as `target.name`, of a `WbDataType`. The position column `position` gives
// distances and neighbours, and the id column `side` gives sides. The id column `row_id` says which entity each row
// belongs to; without it, an id's row is its low 32 bits. Declarations take effect at the next `wb_load`.
WbResult wb_declare_column(struct WbEngine *engine, const char *name, int32_t data_type);

// Declares a value of the whole world, such as the time of day, of a `WbDataType`. It is missing until it is set.
WbResult wb_declare_global(struct WbEngine *engine, const char *name, int32_t data_type);

// Declares a ContextFetcher whose targets the game lists for each agent, with `wb_set_lists`.
WbResult wb_declare_lists(struct WbEngine *engine, const char *name);

// Declares something that the game can carry out. Its commands carry `code`, a number of the game's choosing. With
// parameters, specs are checked against them and arguments come in their order; with none, it takes any arguments.
WbResult wb_declare_handler(struct WbEngine *engine,
                            const char *name,
                            uint32_t code,
                            const struct WbParam *params,
                            size_t param_count);

// Has the calls of a declared handler send an update command when their arguments change. They are evaluated again in
// every period of the action.
WbResult wb_request_updates(struct WbEngine *engine, const char *handler);

// Declares `move`, for a game that moves its units itself, as over a navmesh. Its commands carry `code`, and it gets
// updates. Its arguments are the stock ones: `to`, `speed`, `stop_distance`, `slow_down_distance` and `abort_distance`.
WbResult wb_declare_move(struct WbEngine *engine, uint32_t code);

// How two factions stand, since which tick, and their goodwill from -1 to 1. Their order makes no difference.
WbResult wb_accord(struct WbEngine *engine, uint64_t faction, uint64_t other, struct WbAccord *accord);

// Adds to the goodwill between two factions in the next tick, for an event such as a gift or a theft.
WbResult wb_sway(struct WbEngine *engine, uint64_t faction, uint64_t other, float by);

// Adds entities as a brain or object of the specs. A brain thinks in the next tick.
WbResult wb_spawn(struct WbEngine *engine, const uint64_t *entities, size_t count, const char *kind);

// Removes entities. Their actions stop and their claims are released now; the next report says so.
WbResult wb_despawn(struct WbEngine *engine, const uint64_t *entities, size_t count);

// Has agents think in the next tick, whatever their period.
WbResult wb_interrupt(struct WbEngine *engine, const uint64_t *agents, size_t count);

// Stops all of these agents' actions in the next tick. They then choose afresh.
WbResult wb_cancel(struct WbEngine *engine, const uint64_t *agents, size_t count);

// Sets agents' level of detail: what their think period is multiplied by, above 0.
WbResult wb_set_detail(struct WbEngine *engine, const uint64_t *agents, size_t count, float factor);

// Every entity in the engine, including the squads that the engine made.
WbResult wb_entities(struct WbEngine *engine, const uint64_t **ids, size_t *count);

// Sends an agent's state machine to a state in the next tick, by its name or dotted path.
WbResult wb_set_state(struct WbEngine *engine, uint64_t agent, const char *state);

// What happened in the last tick, in order. The array lasts until the engine's next tick.
WbResult wb_events(struct WbEngine *engine, const struct WbEvent **events, size_t *count);

// How an agent decides in the next tick, in a `WbFormat`: every candidate, factor by factor. It costs as much
// as cloning the engine.
WbResult wb_explain(struct WbEngine *engine, uint64_t agent, int32_t format, const char **text);

// Why an agent does not choose an action in the next tick, in a `WbFormat`. It costs as much as cloning the engine.
WbResult wb_why_not(struct WbEngine *engine, uint64_t agent, const char *action, int32_t format, const char **text);

// An entity's state, as JSON: its `kind`, what it is `running`, its `states`, and under `parts` its plan, orders,
// claims, memory and so on. It is cheap.
WbResult wb_inspect(struct WbEngine *engine, uint64_t entity, const char **text);

// Each of an agent's goals, with its score, its standing and its plan or why it has none, as JSON.
WbResult wb_goals(struct WbEngine *engine, uint64_t agent, const char **text);

// Every claim on a SmartObject's slots and quantities, as JSON: a list with `holder`, `owner`, `name` and `amount`.
WbResult wb_claims(struct WbEngine *engine, const char **text);

// The considerations that scored 0 for a missing input since this was last asked, as JSON. A column that the game
// forgot to set shows here.
WbResult wb_take_missing_inputs(struct WbEngine *engine, const char **text);

// The value of one of the specs' `expressions`, with `agent`, which may be `WB_NONE`, as `self`.
WbResult wb_evaluate(struct WbEngine *engine, const char *expression, uint64_t agent, struct WbValue *value);

// Frees an engine and all the memory that it has returned pointers to. Its threads have ended by the time that this
// returns, unless a clone still shares them. Null is allowed.
WbResult wb_destroy(struct WbEngine *handle);

// Makes an engine; a null `config` is the default. Next declare what the game offers, and load specs.
WbResult wb_create(const struct WbConfig *config, struct WbEngine **created);

// Copies an engine, columns included. The copy makes the same decisions, which is all that rollback needs.
WbResult wb_clone(struct WbEngine *engine, struct WbEngine **created);

// Gives an entity an action, a set, a sense, or `count` of a kit entry, for `seconds`. With 0 seconds it
// lasts as long as the specs say.
WbResult wb_grant(struct WbEngine *engine, uint64_t entity, const char *name, uint32_t count, float seconds);

// Takes away an action, a set, a sense, or `count` of a kit entry. With `seconds` above 0, it takes all of
// them away for that long.
WbResult wb_revoke(struct WbEngine *engine, uint64_t entity, const char *name, uint32_t count, float seconds);

// How many an entity has of a kit entry, or 1 if it has this action, set or sense.
WbResult wb_count_of(struct WbEngine *engine, uint64_t entity, const char *name, uint32_t *count);

// Gives the engine a map, for routes, sight, cover and influence: a `WbTerrain` in each byte, row by row.
WbResult wb_set_map(struct WbEngine *engine, uint32_t width, uint32_t height, const uint8_t *cells, size_t count);

// Says where the map lies in the game's world: the corner of cell (0, 0), and the side of a cell. By default they are
// zero and 1. Default distances and speeds are in cells, so this scales them too, even if there is no map.
WbResult wb_set_map_transform(struct WbEngine *engine, struct WbVec2 origin, float cell_size);

// Gives the engine a map from the text of a Moving AI `.map` file.
WbResult wb_parse_map(struct WbEngine *engine, const char *map);

// Covers a box of cells with a `WbTerrain`, as when a door moves or a building rises. Routes are updated.
WbResult wb_set_terrain(struct WbEngine *engine,
                        int32_t x,
                        int32_t y,
                        uint32_t width,
                        uint32_t height,
                        int32_t terrain);

// The waypoints that a stock motion will take an agent through from `position`, as JSON: a list of `[x, y]`.
WbResult wb_route(struct WbEngine *engine, uint64_t agent, struct WbVec2 position, const char **text);

// Each side's influence of this name at a point, as JSON: a list of `[side, amount]`.
WbResult wb_influence(struct WbEngine *engine, const char *name, struct WbVec2 point, const char **text);

// The id that stands for a name: an action's in a command, or `'wood'` in a spec. `WB_NONE` for null or bad UTF-8.
uint64_t wb_name(const char *name);

// The text of a name id that the engine returned. It is empty if the engine does not know the id.
WbResult wb_text(struct WbEngine *engine, uint64_t name, const char **text);

// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has it think in the next tick.
WbResult wb_startle(struct WbEngine *engine, uint64_t agent, float stress);

// The level of one of an agent's needs.
WbResult wb_need(struct WbEngine *engine, uint64_t agent, const char *name, float *level);

// Sets one of an agent's needs, which is held within its `min` and `max`.
WbResult wb_set_need(struct WbEngine *engine, uint64_t agent, const char *name, float level);

// One of an agent's traits.
WbResult wb_trait_of(struct WbEngine *engine, uint64_t agent, const char *name, float *value);

// Replaces a trait that an agent rolled.
WbResult wb_set_trait(struct WbEngine *engine, uint64_t agent, const char *name, float value);

// The default way to give an order: from the game, with an empty context, at its own priority, replacing any others.
struct WbIssue wb_default_issue(void);

// Gives an order of the specs to every receiver, and returns its id. If it fails, nobody gets the order. Priority 0 is
// the order's own. Notices such as `order_done` report its progress.
//
// A null `issue` is the default.
WbResult wb_order(struct WbEngine *engine,
                  const uint64_t *receivers,
                  size_t count,
                  const char *order,
                  const struct WbIssue *issue,
                  uint64_t *order_id);

// Takes an order back from all who still hold it.
WbResult wb_withdraw(struct WbEngine *engine, uint64_t order_id);

// Takes back every order that these receivers hold, whoever gave it.
WbResult wb_withdraw_all(struct WbEngine *engine, const uint64_t *receivers, size_t count);

// Gives agents a goal of the specs to plan for, in place of the last that was set. With an empty `context`, a goal
// that has fetchers takes the context that scores best. `priority` is above 0, or 0 for the goal's `step_priority`.
//
// A null `context` is an empty one.
WbResult wb_set_goal(struct WbEngine *engine,
                     const uint64_t *agents,
                     size_t count,
                     const char *goal,
                     const struct WbContext *context,
                     float priority);

// Takes back the goals that were set, if they are still active.
WbResult wb_clear_goal(struct WbEngine *engine, const uint64_t *agents, size_t count);

// Reports noise of one name. Agents with a sense of hearing perceive it in the next tick.
WbResult wb_noise(struct WbEngine *engine, const char *name, const struct WbNoise *noises, size_t count);

// Reports damage. A victim with a sense of damage perceives it in the next tick.
WbResult wb_hurt(struct WbEngine *engine, const struct WbHit *hits, size_t count);

// Sends a message, which is read in the next tick. `sender` may be `WB_NONE`.
//
// `about` may be null.
WbResult wb_send(struct WbEngine *engine,
                 uint64_t sender,
                 const uint64_t *receivers,
                 size_t count,
                 const char *topic,
                 const struct WbContext *about);

// Tells the agent `to` all that the agent `from` remembers.
WbResult wb_share_memories(struct WbEngine *engine, uint64_t from, uint64_t to);

// Has an agent forget an entity, if it knew of it.
WbResult wb_forget(struct WbEngine *engine, uint64_t agent, uint64_t entity);

// Replaces what a product of the specs costs, takes, requires and provides, for every faction. The recipe is a JSON
// object with any of a product's keys `cost`, `time`, `maker`, `uses_up`, `requires`, `provides` and `income`.
WbResult wb_set_product(struct WbEngine *engine, const char *product, const char *recipe);

// The same as `wb_tick`, and adds the time that it took to the engine's profile.
WbResult wb_tick_profiled(struct WbEngine *engine, struct WbReport *report);

// The profile of the ticks since this was last asked, as JSON: their `total_seconds`, and the `phases`, `inputs` and
// `fetchers`, the most expensive first, each with its `name` and its `seconds` and `calls` in a mean tick. Half of the
// ticks time the phases and the others time the rest, so profile a few hundred.
WbResult wb_take_profile(struct WbEngine *engine, const char **text);

// Keeps the last `seconds` in memory from the next tick on, within `megabytes`, or 256 if that is 0. It replaces what
// was kept before. If `thorough`, it also records what agents would read while they do not think, which is far slower.
WbResult wb_record_last(struct WbEngine *engine, float seconds, uint32_t megabytes, uint32_t thorough);

// Writes each tick to a new file from the next on, having closed the file that was being written. After a crash the
// file opens up to its last whole tick. An engine can keep its last seconds in memory as well.
WbResult wb_record_to_file(struct WbEngine *engine, const char *path, uint32_t thorough);

// Writes the last seconds that are kept in memory to a file, for `warband view` and `warband explain`. Recording goes on.
WbResult wb_save_recording(struct WbEngine *engine,
                           const char *path);

// The bytes of a file of the last seconds that are kept in memory, to send with a bug report.
//
// They last until this is called again.
WbResult wb_recording(struct WbEngine *engine, const uint8_t **bytes, size_t *count);

// Fails if a recording has stopped by itself, as when the disk is full. That never fails a tick.
WbResult wb_check_recording(struct WbEngine *engine);

// Ends recording and closes the file, and fails if it could not all be written. What is in memory can still be saved.
// Destroying the engine closes the file too.
WbResult wb_stop_recording(struct WbEngine *engine);

// Gives an entity or a side the name that recordings show it by, until it is despawned. Start recording first: until
// then, names, notes and marks are dropped.
WbResult wb_set_name(struct WbEngine *engine, uint64_t entity, const char *name);

// Puts a note on the timeline of recordings, at the next tick. It is about an entity, or about none.
WbResult wb_note(struct WbEngine *engine, uint64_t about, const char *text);

// Puts a note on the timeline of recordings, and marks its place on the viewer's map.
WbResult wb_mark(struct WbEngine *engine, struct WbVec2 place, const char *text);

// The message of the last call that failed on this thread. It is never null, and lasts until the next one fails.
const char *wb_last_error(void);

// The engine's whole state, in bytes that are the same on every target. Columns, lists and globals are the game's,
// and are not in it.
//
// The bytes last until the engine is saved again.
WbResult wb_save(struct WbEngine *engine, const uint8_t **bytes, size_t *count);

// Restores a saved state, under the current specs. After a failure the engine is as it was.
WbResult wb_restore(struct WbEngine *engine, const uint8_t *bytes, size_t count);

// The next tick to run.
WbResult wb_now(struct WbEngine *engine, uint32_t *tick);

// Loads specs and checks them against what was declared. Called again, it hot-reloads them while agents keep running.
// If they have errors, `wb_last_error` shows every one with its place, and the current specs stay in use.
WbResult wb_load(struct WbEngine *engine,
                 const struct WbSource *sources,
                 size_t source_count,
                 const struct WbSetting *settings,
                 size_t setting_count);

// The errors of the last `wb_load` as JSON, for editors: a list with `file`, `line`, `column`, `message` and `help`.
WbResult wb_diagnostics(struct WbEngine *engine, const char **text);

// Every name that the game has declared, as JSON for `warband check --registry`.
WbResult wb_export(struct WbEngine *engine, const char **text);

// Gives entities an owner in place of any that they had. `WB_NONE` leaves them with no owner.
WbResult wb_set_owner(struct WbEngine *engine, const uint64_t *members, size_t count, uint64_t owner);

// Makes a squad of these members, under `owner` or `WB_NONE`. The engine despawns it when its last member leaves.
WbResult wb_form_squad(struct WbEngine *engine,
                       const char *kind,
                       uint64_t owner,
                       const uint64_t *members,
                       size_t count,
                       uint64_t *squad);

// Forms a squad by its kind's `composition` from an owner's members, near `around`, or anywhere if that is null.
// If there are too few members, no squad is formed.
//
// `squad` is then `WB_NONE`.
WbResult wb_recruit(struct WbEngine *engine,
                    const char *kind,
                    uint64_t owner,
                    const struct WbVec2 *around,
                    uint64_t *squad);

// Fills what it can of the gaps in a squad's `composition`, and returns the new members.
WbResult wb_reinforce(struct WbEngine *engine, uint64_t squad, const uint64_t **ids, size_t *count);

// Moves every member of the squad `from` to the squad `into`.
WbResult wb_merge(struct WbEngine *engine, uint64_t from, uint64_t into);

// Makes a second squad of the same kind and owner, of these of a squad's members.
WbResult wb_split(struct WbEngine *engine, uint64_t squad, const uint64_t *members, size_t count, uint64_t *second);

// Returns a squad's members to its owner, and despawns it if the engine made it.
WbResult wb_disband(struct WbEngine *engine, uint64_t squad);

// Makes one of a squad's members its leader.
WbResult wb_set_leader(struct WbEngine *engine, uint64_t squad, uint64_t member);

// An entity's owner, the name of its role there, the target assigned to it, and the leader of its own members.
WbResult wb_membership(struct WbEngine *engine, uint64_t entity, struct WbMembership *membership);

// An entity's direct members, in order of rank.
WbResult wb_members(struct WbEngine *engine, uint64_t owner, const uint64_t **ids, size_t *count);

// Runs one tick over the columns as they were last set.
WbResult wb_tick(struct WbEngine *engine, struct WbReport *report);

// Runs one tick in which only these agents decide and act, and their searches run to the end: a turn of a turn-based
// game. After a failure no tick has run.
WbResult wb_think(struct WbEngine *engine, const uint64_t *agents, size_t count, struct WbReport *report);

// Ends calls, or reports their progress, with a `WbStatus`. A stale ticket is an error, but the other tickets are
// still processed.
WbResult wb_finish(struct WbEngine *engine, const struct WbTicket *tickets, size_t count, int32_t status);

// Ends calls as failed, with a reason for a designer to read, such as `out of ammunition`. A stale ticket is an error,
// but the other tickets are still processed.
WbResult wb_fail(struct WbEngine *engine, const struct WbTicket *tickets, size_t count, const char *why);

// Refuses commands, which fails their actions.
WbResult wb_reject(struct WbEngine *engine, const struct WbTicket *tickets, size_t count);

// A context with no keys.
struct WbContext wb_empty_context(void);

// The `WB_ABI_VERSION` that the library was built with.
uint32_t wb_abi_version(void);

// Serves the viewer's page for this engine on 127.0.0.1, in place of any that it served, and gives the page's address.
// A `port` of 0 is any that is free, and -1 is 7313, or any if that is taken. The library must have been built with
// `--features view`, and must not be unloaded afterwards, since a thread lasts as long as a browser's connection.
WbResult wb_view(struct WbEngine *engine, int32_t port, const char **text);

// Reloads the specs if the viewer's page has asked for it, and gives whether it did. Call it between ticks: a game that
// never does can only be watched. Errors in the specs show on the page, and leave the engine as it is.
WbResult wb_swap_specs(struct WbEngine *engine, uint32_t *swapped);

// Stops serving the viewer's page, and frees its port. So does destroying the engine.
WbResult wb_stop_viewing(struct WbEngine *engine);

// Copies `count` numbers into a column, from row `first` on. They lie `stride` bytes apart, or side by side if that is
// 0, so they may be a field of an array of structs. Rows keep their values until set again. NaN, and a row that was
// never set, are missing.
WbResult wb_set_numbers(struct WbEngine *engine,
                        const char *column,
                        size_t first,
                        const float *values,
                        size_t count,
                        size_t stride);

// Like `wb_set_numbers`, for positions.
WbResult wb_set_positions(struct WbEngine *engine,
                          const char *column,
                          size_t first,
                          const struct WbVec2 *values,
                          size_t count,
                          size_t stride);

// Like `wb_set_positions`, for a 3D game's own vectors, which are put on its `WbGroundPlane`.
WbResult wb_set_vectors(struct WbEngine *engine,
                        const char *column,
                        size_t first,
                        const struct WbVec3 *values,
                        size_t count,
                        size_t stride,
                        int32_t ground_plane);

// Like `wb_set_numbers`, for entities and names. `WB_NONE` is missing.
WbResult wb_set_ids(struct WbEngine *engine,
                    const char *column,
                    size_t first,
                    const uint64_t *values,
                    size_t count,
                    size_t stride);

// Like `wb_set_numbers`, for booleans: any byte but 0 is true. Rows that were skipped are false.
WbResult wb_set_bools(struct WbEngine *engine,
                      const char *column,
                      size_t first,
                      const bool *values,
                      size_t count,
                      size_t stride);

// Sets a global, to a value of its type or a missing one.
WbResult wb_set_global(struct WbEngine *engine, const char *global, struct WbValue value);

// Replaces a ContextFetcher's lists. Row `r` lists the `targets` from `offsets[r]` up to but not including
// `offsets[r + 1]`, so there is one more offset than there are rows. Later rows list nothing.
WbResult wb_set_lists(struct WbEngine *engine,
                      const char *fetcher,
                      const uint32_t *offsets,
                      size_t offset_count,
                      const uint64_t *targets,
                      size_t target_count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WARBAND_H */
