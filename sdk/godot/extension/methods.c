/* The methods that tools/godot_bindings.py cannot make from the header. */
#include "sdk/godot/extension/methods.h"

static Variant replace_client(Call *call, TumbleClient *client) {
    if (!client) return variant_of_integer(0);
    tumble_destroy(call->client);
    batches_free(&call->connection->batches);
    call->connection->client = client;
    return variant_of_integer(1);
}

/* open(address, options). With no address it only leaves. */
static Variant open_connection(Call *call) {
    TumbleOptions options = {sizeof options};
    const char *address = read_text(call, call_argument(call, 0));
    read_options(call, call_argument(call, 1), &options);
    return call->failed ? VARIANT_NIL : replace_client(call, tumble_connect(address, &options));
}

static Variant follow(Call *call) { return replace_client(call, tumble_follow(call->client)); }

static Variant new_guest_secret(Call *call) {
    (void)call;
    char secret[33];
    tumble_new_guest_secret(secret, sizeof secret);
    return variant_of_text(secret);
}

static TumbleId id_argument(Call *call) { return (TumbleId)read_integer(call, call_argument(call, 0)); }

static Variant path(Call *call) {
    uint32_t size = tumble_path(call->client, id_argument(call), NULL, 0) + 1;
    char *text = call_take(call, size, 1);
    tumble_path(call->client, id_argument(call), text, size);
    return variant_of_text(text);
}

static Variant next_value(const TumbleClient *client, uint32_t *index) {
    TumbleValue value = {0};
    tumble_remote_value(client, (*index)++, &value);
    if (value.type != TUMBLE_LIST && value.type != TUMBLE_MAP) return variant_of_any(&value);
    Variant all =
        variant_new(value.type == TUMBLE_MAP ? GDEXTENSION_VARIANT_TYPE_DICTIONARY : GDEXTENSION_VARIANT_TYPE_ARRAY);
    for (uint32_t i = 0; i < value.count; i++) {
        Variant first = next_value(client, index);
        value.type == TUMBLE_MAP ? variant_put(&all, first, next_value(client, index)) : variant_append(&all, first);
    }
    return all;
}

/* The values of the event just polled, as an Array. */
static Variant message(Call *call) {
    Variant all = variant_new(GDEXTENSION_VARIANT_TYPE_ARRAY);
    for (uint32_t index = 0; index < tumble_remote_count(call->client);)
        variant_append(&all, next_value(call->client, &index));
    return all;
}

/* triangles(id): three corners for each, clockwise as Godot has them, and within a unit cube. Null until they have
 * come. */
static Variant triangles(Call *call) {
    TumbleMesh mesh = {sizeof mesh};
    if (!tumble_mesh(call->client, id_argument(call), &mesh)) return VARIANT_NIL;
    float(*corners)[3] = call_take(call, 3 * (size_t)mesh.triangle_count, sizeof *corners);
    for (size_t i = 0; i < 3 * (size_t)mesh.triangle_count; i++)
        memcpy(corners[i], mesh.points + 3 * (size_t)mesh.corners[i / 3 * 3 + 2 - i % 3], sizeof *corners);
    return variant_of_floats(corners[0], 9 * mesh.triangle_count);
}

/* batch_put(id, batch, size, color) */
static Variant batch_put(Call *call) {
    BatchRow row = {id_argument(call)};
    int64_t batch = read_integer(call, call_argument(call, 1));
    read_vector(call, call_argument(call, 2), &row.size.x);
    read_color(call, call_argument(call, 3), row.color);
    call->failed |= batch < 0 || batch >= BATCHES_MAX;
    if (!call->failed) batches_put(&call->connection->batches, call->client, (uint32_t)batch, row);
    return VARIANT_NIL;
}

static Variant batch_remove(Call *call) {
    return batches_remove(&call->connection->batches, id_argument(call)), VARIANT_NIL;
}

/* batch_update(pixels_per_unit): by their numbers, the MultiMesh buffers of the batches that have changed. 0 is for 3D.
 */
static Variant batch_update(Call *call) {
    Batches *batches = &call->connection->batches;
    Variant changed = variant_new(GDEXTENSION_VARIANT_TYPE_DICTIONARY);
    float pixels = (float)read_number(call, call_argument(call, 0));
    batches_move(batches, call->client);
    for (uint32_t i = 0; i < batches->all.count; i++)
        if (batches_write(batches, i, pixels))
            variant_put(&changed, variant_of_integer(i),
                        variant_of_floats(batches->floats.items, batches->floats.count));
    return changed;
}

const Method own_methods[] = {
    {"open", open_connection},
    {"follow", follow},
    {"new_guest_secret", new_guest_secret},
    {"path", path},
    {"message", message},
    {"triangles", triangles},
    {"batch_put", batch_put},
    {"batch_remove", batch_remove},
    {"batch_update", batch_update},
    {0},
};
