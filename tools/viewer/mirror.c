#include "tools/viewer/mirror.h"

#include "tools/tumble/json_lines.h"
#include "tools/viewer/values.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_INSTANCES_PER_FRAME = 4000,
    MAX_MESSAGES = 64,     /* between two frames; later ones are dropped */
    MAX_WAITING = 1 << 22, /* entries of `stale`, beyond which those of removed instances are weeded out */
};

#define REVIEW_SECONDS 0.5

/* A record of the blob. */
typedef struct Placing {
    double key;
    TumblePose pose;
    float resting;
} Placing;

static Told *told_of(const Mirror *mirror, TumbleId id) {
    uint32_t place = map_get(&mirror->told_by_id, id);
    return place == NO_INDEX ? NULL : &mirror->told.items[place];
}

static void weed(Mirror *mirror) {
    uint32_t kept = 0;
    array_each(const TumbleId, id, &mirror->stale)
        if (told_of(mirror, *id)) mirror->stale.items[kept++] = *id;
    mirror->stale.count = kept;
}

static void make_stale(Mirror *mirror, Told *told) {
    if (mirror->stale.count == MAX_WAITING) weed(mirror);
    if (!told->stale) array_push(&mirror->stale, told->id);
    told->stale = true;
}

static void forget(Mirror *mirror, Told *told) {
    TumbleId id = told->id;
    if (told->nil_count != NO_INDEX) array_push(&mirror->removed, id);
    *told = array_pop(&mirror->told);
    map_put(&mirror->told_by_id, told->id, (uint32_t)(told - mirror->told.items));
    map_remove(&mirror->told_by_id, id);
}

static void keep_message(Mirror *mirror, const TumbleClient *client, TumbleId remote) {
    char *text = NULL;
    size_t size;
    FILE *json = mirror->messages.count < MAX_MESSAGES ? open_memstream(&text, &size) : NULL;
    if (!json) return;
    fprintf(json, "{\"key\":%" PRIu64 ",\"values\":", mirror_key(remote));
    write_message(json, client);
    fputc('}', json);
    fclose(json);
    array_push(&mirror->messages, text);
}

void mirror_notice(Mirror *mirror, const TumbleClient *client, const TumbleEvent *event) {
    if (event->kind == TUMBLE_EVENT_MESH) mirror->has_new_mesh = true;
    if (event->kind == TUMBLE_EVENT_REMOTE) keep_message(mirror, client, event->instance);
    if (!event->instance || event->kind == TUMBLE_EVENT_REMOTE) return;
    if (event->kind == TUMBLE_EVENT_ADDED && !told_of(mirror, event->instance)) {
        map_put(&mirror->told_by_id, event->instance, mirror->told.count);
        array_push(&mirror->told, (Told){event->instance, .lists_stale = true, .nil_count = NO_INDEX});
        mirror->has_grown = true;
    }
    Told *told = told_of(mirror, event->instance);
    if (!told) return;
    TumbleValue value;
    if (event->kind == TUMBLE_EVENT_PROPERTY)
        told->lists_stale |= tumble_property(client, told->id, event->name, &value) == TUMBLE_NUMBERS;
    if (event->kind == TUMBLE_EVENT_REMOVED)
        forget(mirror, told);
    else
        make_stale(mirror, told);
}

static uint32_t count_nils(const TumbleClient *client, TumbleId id) {
    uint32_t count = 0;
    const char *name;
    TumbleValue value;
    for (uint32_t i = 0; (name = tumble_property_name(client, id, i)); i++)
        count += tumble_property(client, id, name, &value) == TUMBLE_NIL;
    return count;
}

/* No event tells that a reference has found its instance, or that a part has got its mesh. */
static void review(Mirror *mirror, const TumbleClient *client, double now) {
    bool references = mirror->has_grown && now >= mirror->next_review;
    if (!references && !mirror->has_new_mesh) return;
    array_each(Told, told, &mirror->told) {
        if (told->stale) continue;
        if ((references && told->nil_count && count_nils(client, told->id) != told->nil_count) ||
            (mirror->has_new_mesh && tumble_is_a(client, told->id, "MeshPart")))
            make_stale(mirror, told);
    }
    mirror->has_new_mesh = false;
    if (references) mirror->has_grown = false, mirror->next_review = now + REVIEW_SECONDS;
}

static void write_mesh(Mirror *mirror, TumbleClient *client, TumbleId part, FILE *json, FILE *blob) {
    TumbleMesh mesh = {sizeof mesh};
    TumbleValue path;
    if (!tumble_mesh(client, part, &mesh) || tumble_property(client, part, "collisionMesh", &path) != TUMBLE_STRING)
        return;
    array_each(char *, sent, &mirror->meshes_sent)
        if (strcmp(*sent, path.text) == 0) return;
    array_push(&mirror->meshes_sent, memory_copy_text(path.text));
    fputs(",\"mesh\":{\"points\":", json);
    write_words(json, blob, mesh.points, 3 * mesh.point_count);
    fputs(",\"corners\":", json);
    write_words(json, blob, mesh.corners, 3 * mesh.triangle_count);
    fputc('}', json);
}

/* Long lists are left out unless one of them has changed. */
static void write_properties(Told *told, const TumbleClient *client, FILE *json, FILE *blob) {
    const char *name, *separator = "";
    told->nil_count = 0;
    fputs(",\"properties\":{", json);
    for (uint32_t i = 0; (name = tumble_property_name(client, told->id, i)); i++) {
        TumbleValue value;
        if (tumble_property(client, told->id, name, &value) == TUMBLE_NUMBERS && !told->lists_stale) continue;
        told->nil_count += value.type == TUMBLE_NIL;
        fputs(separator, json);
        json_write_string(json, name);
        fputc(':', json);
        write_value(json, blob, &value);
        separator = ",";
    }
    fputc('}', json);
}

static void write_attributes(const TumbleClient *client, TumbleId id, FILE *json, FILE *blob) {
    const char *name;
    fputs(",\"attributes\":[", json);
    for (uint32_t i = 0; (name = tumble_attribute_name(client, id, i)); i++) {
        TumbleValue value;
        tumble_attribute(client, id, name, &value);
        fputs(i ? ",[" : "[", json);
        json_write_string(json, name);
        fputc(',', json);
        write_value(json, blob, &value);
        fputc(']', json);
    }
    fputc(']', json);
}

/* The page goes by these, so that it draws the classes of later servers too. */
static const char *family_of(const TumbleClient *client, TumbleId id) {
    static const char *const families[] = {"Terrain", "Part", "Character", "Constraint"};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (tumble_is_a(client, id, families[i])) return families[i];
    return "";
}

static void describe(Mirror *mirror, Told *told, TumbleClient *client, FILE *json, FILE *blob) {
    TumbleId id = told->id;
    fprintf(json, "{\"key\":%" PRIu64 ",\"parent\":%" PRIu64 ",\"family\":\"%s\",\"className\":", mirror_key(id),
            mirror_key(tumble_parent(client, id)), family_of(client, id));
    json_write_string(json, tumble_class(client, id) ? tumble_class(client, id) : "");
    write_properties(told, client, json, blob);
    write_attributes(client, id, json, blob);
    write_mesh(mirror, client, id, json, blob);
    if (tumble_pose(client, id, &told->pose)) {
        told->resting = tumble_is_resting(client, id);
        fprintf(json, ",\"resting\":%s,\"pose\":", told->resting ? "true" : "false");
        float pose[7];
        memcpy(pose, &told->pose, sizeof pose);
        write_floats(json, pose, COUNT_OF(pose));
    }
    fputc('}', json);
    told->stale = told->lists_stale = false;
}

static void write_instances(Mirror *mirror, TumbleClient *client, FILE *json, FILE *blob) {
    uint32_t taken = 0, written = 0;
    fputs("\"instances\":[", json);
    while (taken < mirror->stale.count && written < MAX_INSTANCES_PER_FRAME) {
        Told *told = told_of(mirror, mirror->stale.items[taken++]);
        if (!told || !told->stale) continue;
        if (written++) fputc(',', json);
        describe(mirror, told, client, json, blob);
    }
    mirror->stale.count -= taken;
    if (taken) memmove(mirror->stale.items, mirror->stale.items + taken, mirror->stale.count * sizeof(TumbleId));
    fprintf(json, "],\"waiting\":%u", mirror->stale.count);
}

static bool is_same_pose(const TumblePose *a, const TumblePose *b) {
    for (int i = 0; i < 4; i++)
        if (a->orientation[i] != b->orientation[i] || (i < 3 && a->position[i] != b->position[i])) return false;
    return true;
}

static void write_poses(Mirror *mirror, const TumbleClient *client, FILE *json, FILE *blob) {
    array_resize(&mirror->ids, mirror->told.count);
    array_resize(&mirror->poses, mirror->told.count);
    uint32_t count =
        tumble_poses(client, TUMBLE_POSES_MOVING, mirror->ids.items, mirror->poses.items, mirror->ids.count);
    while (ftell(blob) % (long)sizeof(double) > 0) fputc(0, blob);
    long start = ftell(blob);
    uint32_t written = 0;
    for (uint32_t i = 0; i < count && i < mirror->ids.count; i++) {
        Told *told = told_of(mirror, mirror->ids.items[i]);
        if (!told) continue;
        bool still = is_same_pose(&told->pose, &mirror->poses.items[i]);
        bool resting = still && tumble_is_resting(client, told->id);
        if (still && resting == told->resting) continue;
        told->pose = mirror->poses.items[i];
        told->resting = resting;
        fwrite(&(Placing){(double)mirror_key(told->id), told->pose, resting}, sizeof(Placing), 1, blob);
        written++;
    }
    fprintf(json, ",\"poses\":[%ld,%u]", start, written);
}

void mirror_write(Mirror *mirror, TumbleClient *client, double now, FILE *json, FILE *blob) {
    review(mirror, client, now);
    write_instances(mirror, client, json, blob);
    write_poses(mirror, client, json, blob);
    fputs(",\"removed\":[", json);
    for (uint32_t i = 0; i < mirror->removed.count; i++)
        fprintf(json, "%s%" PRIu64, i ? "," : "", mirror_key(mirror->removed.items[i]));
    fputs("],\"messages\":[", json);
    for (uint32_t i = 0; i < mirror->messages.count; i++) {
        fprintf(json, "%s%s", i ? "," : "", mirror->messages.items[i]);
        free(mirror->messages.items[i]);
    }
    fputc(']', json);
    mirror->removed.count = mirror->messages.count = 0;
}

void mirror_free(Mirror *mirror) {
    array_each(char *, path, &mirror->meshes_sent) free(*path);
    array_each(char *, message, &mirror->messages) free(*message);
    array_free(&mirror->meshes_sent);
    array_free(&mirror->messages);
    array_free(&mirror->told);
    array_free(&mirror->stale);
    array_free(&mirror->removed);
    array_free(&mirror->ids);
    array_free(&mirror->poses);
    map_free(&mirror->told_by_id);
}
