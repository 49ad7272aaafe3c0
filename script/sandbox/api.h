/* What scripts see is declared in tables, from which come both the bindings and the reference. */
#pragma once

#include "base/suggest.h"
#include "script/sandbox/sandbox.h"

typedef enum ApiKind { API_METHOD, API_FIELD, API_SIGNAL, API_FUNCTION, API_CONSTANT, API_OPERATOR } ApiKind;

/* Types are written as the Lua language server writes them. */
typedef struct ApiMember {
    ApiKind kind;
    const char *name;
    lua_CFunction call;     /* a field's getter finds the object at 1 */
    const char *parameters; /* "at: Vector3, scale?: number" */
    const char *type;       /* of the result or the field; NULL for none */
    const char *doc;
    lua_CFunction set; /* of a field that can be written: the object is at 1 and the value at 3 */
} ApiMember;

#define METHOD(name, call, parameters, result, doc)                                                                    \
    { API_METHOD, name, call, parameters, result, doc }
#define FUNCTION(name, call, parameters, result, doc)                                                                  \
    { API_FUNCTION, name, call, parameters, result, doc }
#define OPERATOR(name, call, operand, result)                                                                          \
    { API_OPERATOR, name, call, operand, result }
#define GETTER(name, get, type, doc)                                                                                   \
    { API_FIELD, name, get, NULL, type, doc }
#define ACCESSOR(name, get, set, type, doc)                                                                            \
    { API_FIELD, name, get, NULL, type, doc, set }
#define CONSTANT(name, make, type, doc)                                                                                \
    { API_CONSTANT, name, make, NULL, type, doc }
#define SIGNAL(name, parameters, doc)                                                                                  \
    { API_SIGNAL, name, NULL, parameters, NULL, doc }
/* Of an object that is no instance, and so keeps its signals itself. */
#define OWN_SIGNAL(name, get, parameters, doc)                                                                         \
    { API_SIGNAL, name, get, parameters, NULL, doc }
#define MEMBERS(rows) .members = (rows), .member_count = COUNT_OF(rows)

/* Every userdata begins with one of these, as a uint32_t. The host numbers its own from TAG_HOST. */
enum { TAG_NONE, TAG_MEMBER, TAG_VECTOR, TAG_CFRAME, TAG_COLOR, TAG_SIGNAL, TAG_CONNECTION, TAG_HOST };

/* Functions and constants go in a global table of the type's name, or among the globals if that is "_G". */
typedef struct ApiType {
    const char *name;
    uint32_t tag; /* TAG_NONE if there are no objects of this type */
    const ApiMember *members;
    uint32_t member_count;
    const char *doc;
    const struct ApiType *shared; /* whose members it has too, before its own; may be NULL */
} ApiType;

/* The first for NULL, and NULL after the last. */
static inline const ApiMember *api_next_member(const ApiType *type, const ApiMember *member) {
    const ApiType *shared = type->shared;
    if (!member) return shared ? shared->members : type->members;
    if (shared && member == &shared->members[shared->member_count - 1]) return type->members;
    return member == &type->members[type->member_count - 1] ? NULL : member + 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses): declared names take no parentheses
#define each_member(member, type)                                                                                      \
    for (const ApiMember *member = api_next_member(type, NULL); member; member = api_next_member(type, member))
// NOLINTEND(bugprone-macro-parentheses)

void api_install(lua_State *lua, const ApiType *type);
/* Pushes a zeroed object. */
void *api_new(lua_State *lua, uint32_t tag, size_t size, int user_values);
/* Pushes one that scripts can neither see nor change. */
void api_new_metatable(lua_State *lua, const char *name);
/* Adds the type's methods, fields and signals by name to the table on top of the stack. */
void api_add_members(lua_State *lua, const ApiType *type);
/* Offers the names in the table at `index`, in an order that is the same on every run. */
void api_offer_names(lua_State *lua, int index, Suggestion *suggestion);
/* What follows "has no member" in a client, which lacks many; empty on the server. */
const char *api_missing_member_advice(lua_State *lua);
/* Pushes it as an object, which has a serial. */
void api_push_function(lua_State *lua, lua_CFunction function);
/* As tostring, which never shows an address. Pushes the result. */
const char *api_to_text(lua_State *lua, int index, size_t *length);
/* "a Vector3", "nil". */
const char *api_describe(lua_State *lua, int index);
_Noreturn void api_refuse_argument(lua_State *lua, int index, const char *expected);
double api_check_finite(lua_State *lua, int index);
/* A string without a zero byte. */
const char *api_check_text(lua_State *lua, int index);
/* Raises unless the argument is nil or a table whose keys are all among `names`, which ends with NULL. */
void api_check_options(lua_State *lua, int index, const char *const *names);
/* Pushes the option and is true, unless it or the table is nil. */
bool api_push_option(lua_State *lua, int index, const char *name);
double api_number_option(lua_State *lua, int index, const char *name, double fallback);
bool api_bool_option(lua_State *lua, int index, const char *name, bool fallback);
/* The place of the option's value among `choices`, which ends with NULL. */
int api_choice_option(lua_State *lua, int index, const char *name, const char *const *choices, int fallback);

/* NULL if it is anything else. */
static inline void *api_test(lua_State *lua, int index, uint32_t tag) {
    uint32_t *object = lua_touserdata(lua, index);
    return object && *object == tag ? object : NULL;
}

static inline void *api_check(lua_State *lua, int index, uint32_t tag, const char *expected) {
    void *object = api_test(lua, index, tag);
    if (!object) api_refuse_argument(lua, index, expected);
    return object;
}

/* How api_add_members stores a field or signal. */
typedef struct MemberBox {
    uint32_t tag;
    const ApiMember *member;
} MemberBox;
