/* The pass over the active pairs that begins a step. Most have barely moved and are settled by two cache lines;
 * keeping their contacts is an idea from Erin Catto's Box3D. */
#include "physics/dynamics/contacts.h"
#include "base/prefetch.h"
#include "physics/dynamics/prefetch.h"
#include "physics/dynamics/sleep.h"
#include "physics/dynamics/surfaces.h"

enum { PAIRS_PER_JOB = 128, PAIRS_PER_BLOCK = 512 };

/* How many pairs ahead to prefetch. */
enum { PAIRS_AHEAD = 40, MOTIONS_AHEAD = 12, STALE_AHEAD = 3 };

typedef enum PairFinding {
    FOUND_APART,
    FOUND_CONTACTS,
    FOUND_EDGE_CANDIDATE, /* contacts, and new ones that may lie in a seam */
    FOUND_SENSOR,
    FOUND_PARTED,  /* apart, with contacts or a touch to give up */
    FOUND_STALE,   /* the narrow phase has to look again */
    FOUND_NO_ROOM, /* and had no contacts to put its answer in */
    FOUND_ASLEEP,
    FOUND_OUT_OF_RANGE,
    FOUND_DEAD,
} PairFinding;

/* All that the serial half needs of a pair, so that it does not read what other threads have just written. */
typedef struct PairReport {
    uint32_t first_contact, bodies[2];
    uint16_t link_flags;
    uint8_t finding;
    unsigned contact_count : 4;
    unsigned point_count : 4; /* of the first contact */
} PairReport;

typedef struct Scan {
    PhysWorld *physics;
    PairReport *reports;
} Scan;

static PairFinding run_narrow_phase(PhysWorld *physics, Pair *pair, Scratch *scratch) {
    const BodyMotion *a = &physics->motions.items[pair->bodies[0]], *b = &physics->motions.items[pair->bodies[1]];
    Vec3 shift = vec3_sub(b->shift, a->shift);
    if (!pair_boxes_overlap(physics, pair)) return FOUND_OUT_OF_RANGE;
    if (!pair_collide(physics, pair, &(Sweep){shift, a->swing + b->swing},
                      &scratch->spare_contacts[!!(pair->flags & PAIR_COMPOUND)]))
        return FOUND_NO_ROOM;
    pair->flags &= (uint16_t)~PAIR_EDITED;
    if (!pair->contact_count)
        return (pair->flags & PAIR_TOUCHING) || pair->first_contact != NO_INDEX ? FOUND_PARTED : FOUND_APART;
    return pair_may_meet_seam(physics, pair, shift) ? FOUND_EDGE_CANDIDATE : FOUND_CONTACTS;
}

static inline PairFinding examine(const PhysWorld *physics, Pair *pair) {
    if (pair->flags & PAIR_DEAD) return FOUND_DEAD;
    bool edited = pair->flags & PAIR_EDITED;
    if (!edited && !body_is_awake(physics, pair->bodies[0]) && !body_is_awake(physics, pair->bodies[1]))
        return FOUND_ASLEEP;
    if (!(pair->flags & PAIR_SOLID)) return FOUND_SENSOR;
    const BodyMotion *a = &physics->motions.items[pair->bodies[0]], *b = &physics->motions.items[pair->bodies[1]];
    Vec3 shift = vec3_sub(b->shift, a->shift);
    float swing = a->swing + b->swing;
    pair->slack -= vec3_distance(a->moved, b->moved) + a->swung + b->swung;
    float left = pair->slack - swing;
    if (edited || left <= 0 || left * left <= vec3_length_squared(shift)) return FOUND_STALE;
    return pair->contact_count ? FOUND_CONTACTS : FOUND_APART;
}

static inline PairReport report_on(PhysWorld *physics, Pair *pair, PairFinding finding) {
    if (finding != FOUND_CONTACTS && finding != FOUND_EDGE_CANDIDATE) return (PairReport){.finding = (uint8_t)finding};
    unsigned flags = pair->flags;
    if (flags & PAIR_BLOCK_SOLVED) pair->flags &= (uint16_t)~PAIR_BLOCK_SOLVED;
    bool lively = flags & (PAIR_BOUNCES | PAIR_SLIPS | PAIR_COROTATES | PAIR_REPORTS);
    unsigned link_flags =
        (lively ? pair_prepare(physics, pair) : 0) | (flags & (PAIR_SLIPS | PAIR_ROLLS) ? LINK_EXTENDED : 0) |
        (flags & PAIR_COROTATES ? LINK_EXTENDED | LINK_COROTATES : 0) | (flags & PAIR_SENSES ? LINK_SENSES : 0) |
        (flags & PAIR_TOUCHING ? LINK_TOUCHING : 0) | (flags & PAIR_REPORTS ? LINK_REPORTS : 0) |
        (flags & PAIR_BLOCK_SOLVED ? LINK_BLOCK_SOLVED : 0) | (pair->internal_edges ? LINK_INTERNAL_EDGE : 0);
    return (PairReport){pair->first_contact,  {pair->bodies[0], pair->bodies[1]},
                        (uint16_t)link_flags, (uint8_t)finding,
                        pair->contact_count,  pair->point_count};
}

static void prefetch_narrow_phase(const PhysWorld *physics, const Pair *pair) {
    prefetch_pair(physics, pair);
    prefetch(&physics->bodies.items[pair->bodies[1]].inner_radius);
    if (pair->contact_count) prefetch_bytes(&physics->contacts.items[pair->first_contact], sizeof(Contact));
}

/* The stale ones are left until the end, when it is known which come next. */
static void scan_block(const Scan *scan, uint32_t begin, uint32_t end, Scratch *scratch) {
    PhysWorld *physics = scan->physics;
    const uint32_t *active = physics->pair_index.active.items;
    Pair *pairs = physics->pairs.items;
    uint32_t stale[PAIRS_PER_BLOCK], stale_count = 0;
    for (uint32_t i = begin; i < end; i++) {
        if (i + PAIRS_AHEAD < physics->pair_index.active.count)
            prefetch_bytes(&pairs[active[i + PAIRS_AHEAD]], offsetof(Pair, colliders));
        for (int side = 0; side < 2 && i + MOTIONS_AHEAD < end; side++)
            prefetch(&physics->motions.items[pairs[active[i + MOTIONS_AHEAD]].bodies[side]].swung);
        PairFinding finding = examine(physics, &pairs[active[i]]);
        scan->reports[i] = report_on(physics, &pairs[active[i]], finding);
        stale[stale_count] = i;
        stale_count += finding == FOUND_STALE;
    }
    for (uint32_t i = 0; i < stale_count; i++) preload_bytes(&pairs[active[stale[i]]], sizeof(Pair));
    for (uint32_t i = 0, ahead = 0; i < stale_count; i++) {
        while (ahead < stale_count && ahead <= i + STALE_AHEAD)
            prefetch_narrow_phase(physics, &pairs[active[stale[ahead++]]]);
        Pair *pair = &pairs[active[stale[i]]];
        scan->reports[stale[i]] = report_on(physics, pair, run_narrow_phase(physics, pair, scratch));
    }
}

static void scan_pairs(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const Scan *scan = context;
    for (; begin < end; begin += PAIRS_PER_BLOCK)
        scan_block(scan, begin, end - begin < PAIRS_PER_BLOCK ? end : begin + PAIRS_PER_BLOCK,
                   &scan->physics->scratches[worker]);
}

static void add_links(PhysWorld *physics, uint32_t index, const PairReport *report) {
    uint32_t a = report->bodies[0], b = report->bodies[1];
    if (!body_is_awake(physics, b)) body_wake(physics, b);
    if (!body_is_awake(physics, a)) {
        if (body_is_loose(physics, a))
            body_wake(physics, a);
        else
            a = GROUND;
    }
    if (report->finding == FOUND_EDGE_CANDIDATE) array_push(&physics->edge_candidates, physics->links.count);
    for (uint32_t i = 0; i < report->contact_count; i++) {
        uint32_t contact = report->first_contact + i;
        uint8_t points = i ? (uint8_t)physics->contacts.items[contact].point_count : report->point_count;
        uint16_t flags = report->link_flags;
        if ((flags & LINK_INTERNAL_EDGE) && !(physics->pairs.items[index].internal_edges >> i & 1))
            flags &= (uint16_t)~LINK_INTERNAL_EDGE;
        array_push(&physics->links, (ContactLink){contact, index, 0, {a, b}, points, flags, .closest = FAR_APART});
    }
}

/* False if the pair leaves the active list. */
static bool take_report(PhysWorld *physics, uint32_t index, const PairReport *report) {
    switch ((PairFinding)report->finding) {
    case FOUND_APART:
    case FOUND_STALE:
    case FOUND_NO_ROOM: return true;
    case FOUND_CONTACTS:
    case FOUND_EDGE_CANDIDATE: add_links(physics, index, report); return true;
    case FOUND_SENSOR: array_push(&physics->sensors, index); return true;
    case FOUND_PARTED:
        pair_set_touching(physics, index, false);
        pair_release_contacts(physics, &physics->pairs.items[index]);
        return true;
    case FOUND_ASLEEP: physics->pairs.items[index].flags &= (uint16_t)~PAIR_LISTED; return false;
    case FOUND_OUT_OF_RANGE: pair_destroy(physics, index); break;
    case FOUND_DEAD: break;
    }
    ids_release(&physics->pair_index.ids, index);
    return false;
}

static void stock_spares(PhysWorld *physics, Scratch *scratch, bool pieces, uint32_t count) {
    while (scratch->spare_contacts[pieces].count < count)
        array_push(&scratch->spare_contacts[pieces], contacts_take(physics, pieces));
}

/* Which run a pair gets depends on the threads, but changes no result. */
static PairReport report_with_room(PhysWorld *physics, uint32_t index) {
    Pair *pair = &physics->pairs.items[index];
    PairFinding finding = examine(physics, pair);
    if (finding != FOUND_STALE) return report_on(physics, pair, finding);
    bool pieces = pair->flags & PAIR_COMPOUND;
    physics->pair_index.contacts_lacked[pieces] += !physics->scratches->spare_contacts[pieces].count;
    stock_spares(physics, physics->scratches, pieces, 1);
    return report_on(physics, pair, run_narrow_phase(physics, pair, physics->scratches));
}

/* Somewhat more than the last step took. The pairs beyond are done again by one thread. */
static void stock_all_spares(PhysWorld *physics, bool pieces) {
    uint32_t threads = jobs_threads(physics->def.jobs), left = 0;
    for (uint32_t i = 0; i < threads; i++) left += physics->scratches[i].spare_contacts[pieces].count;
    uint32_t taken = physics->pair_index.contacts_stocked[pieces] + physics->pair_index.contacts_lacked[pieces] - left;
    physics->pair_index.contacts_stocked[pieces] = physics->pair_index.contacts_lacked[pieces] = 0;
    for (uint32_t i = 0; i < threads; i++) {
        stock_spares(physics, &physics->scratches[i], pieces, (taken + taken / 2) / threads);
        physics->pair_index.contacts_stocked[pieces] += physics->scratches[i].spare_contacts[pieces].count;
    }
}

void contacts_update(PhysWorld *physics) {
    stock_all_spares(physics, false);
    stock_all_spares(physics, true);
    IndexArray *active = &physics->pair_index.active;
    uint32_t scanned = active->count, kept = 0;
    Scan scan = {physics, arena_take(&physics->arena, scanned, sizeof(PairReport))};
    jobs_run(physics->def.jobs, scan_pairs, &scan, scanned, PAIRS_PER_JOB);
    physics->links.count = physics->sensors.count = physics->edge_candidates.count = 0;
    /* Waking adds to the list as it is read, and may wake a pair that was found asleep. */
    for (uint32_t i = 0; i < active->count; i++) {
        uint32_t index = active->items[i];
        bool settled =
            i < scanned && scan.reports[i].finding != FOUND_ASLEEP && scan.reports[i].finding != FOUND_NO_ROOM;
        PairReport report = settled ? scan.reports[i] : report_with_room(physics, index);
        if (!take_report(physics, index, &report)) continue;
        if (kept != i) active->items[kept] = index;
        kept++;
    }
    active->count = kept;
    internal_edges_mark(physics);
}
