/* Godot's Variants, and Tumble's values as such. Each that is returned is the caller's; each that is passed by value is
 * taken over. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "client/tumble_client.h"

#include <gdextension_interface.h>
#include <stdbool.h>

/* As in a build of Godot with single precision, which is what tumble.gdextension names. All zero is null. */
typedef struct Variant {
    uint64_t opaque[3];
} Variant;

#define VARIANT_NIL ((Variant){0})

/* Before anything else. */
void variants_start(GDExtensionInterfaceGetProcAddress find);
/* A StringName, which lasts as long as Godot. `text` must too. */
void *variant_name(const char *text);

Variant variant_new(GDExtensionVariantType type);
void variant_free(Variant variant);
void variant_put(Variant *dictionary, Variant key, Variant value);
void variant_append(Variant *array, Variant item);

Variant variant_of_integer(int64_t integer);
Variant variant_of_number(double number);
Variant variant_of_text(const char *text); /* empty for NULL */
Variant variant_of_pair(const float *two);
Variant variant_of_vector(const float *three);
Variant variant_of_pose(const TumblePose *pose);
Variant variant_of_floats(const float *floats, uint32_t count);
/* A reference is a Vector2i of its id's halves, which the addon's scripts make into a TumbleInstance. */
Variant variant_of_any(const TumbleValue *value);

/* ---- Arguments. Null reads as zero, and a wrong type makes the call fail. ---- */

typedef struct Call {
    struct Connection *connection;
    TumbleClient *client;
    const Variant *const *arguments;
    int64_t count;
    bool failed;
    Arena memory;
    Array(Variant *) held;
} Call;

const Variant *call_argument(const Call *call, int index);
/* Zeroed. It lasts until call_end, as does all that is read. */
void *call_take(Call *call, size_t count, size_t size);
void call_end(Call *call);

const Variant *read_member(Call *call, const Variant *dictionary, const char *key);
int64_t read_integer(Call *call, const Variant *given);
double read_number(Call *call, const Variant *given);
const char *read_text(Call *call, const Variant *given); /* NULL for null */
void read_pair(Call *call, const Variant *given, float *two);
void read_vector(Call *call, const Variant *given, float *three);
void read_color(Call *call, const Variant *given, float *four);
TumblePose read_pose(Call *call, const Variant *given);
TumbleValue read_any(Call *call, const Variant *given);
const TumbleId *read_ids(Call *call, const Variant *array, uint32_t *count);
const TumbleValue *read_message(Call *call, const Variant *array, uint32_t *count);
