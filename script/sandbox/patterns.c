/* find, match, gmatch and gsub, as the Lua manual defines them, paying for every step of the search. */
#include "script/sandbox/library.h"

#include <ctype.h>
#include <string.h>

enum { MAX_ITEMS = 250, MAX_CAPTURES = 32, POSITION_CAPTURE = -1, STEPS_PER_CHARGE = 1024 };

typedef enum ItemKind {
    ITEM_SET,
    ITEM_OPEN,
    ITEM_CLOSE,
    ITEM_POSITION,
    ITEM_AGAIN,
    ITEM_BALANCE,
    ITEM_FRONTIER,
    ITEM_END
} ItemKind;

typedef struct Item {
    uint8_t kind, capture;
    char repeat;          /* one of ? * + -, or 0 */
    uint32_t from, count; /* its text in the pattern */
} Item;

typedef struct Search {
    lua_State *lua;
    const unsigned char *subject, *end, *pattern;
    Item items[MAX_ITEMS];
    int item_count, capture_count;
    bool anchored;
    struct {
        const unsigned char *start;
        ptrdiff_t length;
    } captures[MAX_CAPTURES];
    size_t steps; /* not yet paid for */
} Search;

static void pay(Search *search) {
    sandbox_charge(search->lua, search->steps);
    search->steps = 0;
}

static void count_steps(Search *search, size_t steps) {
    if ((search->steps += steps) >= STEPS_PER_CHARGE) pay(search);
}

/* ---- Reading a pattern ---- */

/* Of the one character, class or bracketed set at `text`. */
static size_t set_length(lua_State *lua, const unsigned char *text, size_t left) {
    if (text[0] == '%' && left < 2) sandbox_raise(lua, "malformed pattern (ends with '%%')");
    if (text[0] != '[') return text[0] == '%' ? 2 : 1;
    size_t first = left > 1 && text[1] == '^' ? 2 : 1;
    for (size_t at = first; at < left; at += text[at] == '%' ? 2 : 1)
        if (text[at] == ']' && at > first) return at + 1;
    sandbox_raise(lua, "malformed pattern (missing ']')");
}

/* `open` has a bit for each capture that is not yet closed. */
static Item read_parenthesis(Search *search, const unsigned char *text, size_t left, uint32_t *open) {
    if (text[0] == ')') {
        if (!*open) sandbox_raise(search->lua, "invalid pattern capture");
        uint8_t newest = MAX_CAPTURES - 1;
        while (!(*open >> newest & 1)) newest--;
        *open &= ~(1u << newest);
        return (Item){ITEM_CLOSE, newest, .count = 1};
    }
    if (search->capture_count == MAX_CAPTURES) sandbox_raise(search->lua, "too many captures");
    uint8_t capture = (uint8_t)search->capture_count++;
    if (left > 1 && text[1] == ')') return (Item){ITEM_POSITION, capture, .count = 2};
    *open |= 1u << capture;
    return (Item){ITEM_OPEN, capture, .count = 1};
}

static Item read_item(Search *search, const unsigned char *text, size_t left, uint32_t *open) {
    lua_State *lua = search->lua;
    if (text[0] == '(' || text[0] == ')') return read_parenthesis(search, text, left, open);
    if (text[0] == '$' && left == 1) return (Item){ITEM_END, .count = 1};
    int escaped = text[0] == '%' && left > 1 ? text[1] : 0;
    if (escaped == 'b') {
        if (left < 4) sandbox_raise(lua, "malformed pattern (missing arguments to '%%b')");
        return (Item){ITEM_BALANCE, .count = 4};
    }
    if (escaped == 'f') {
        if (left < 3 || text[2] != '[') sandbox_raise(lua, "missing '[' after '%%f' in pattern");
        return (Item){ITEM_FRONTIER, .count = 2 + (uint32_t)set_length(lua, text + 2, left - 2)};
    }
    if (isdigit(escaped)) {
        int capture = escaped - '1';
        if (capture < 0 || capture >= search->capture_count || *open >> capture & 1)
            sandbox_raise(lua, "invalid capture index %%%c in pattern", escaped);
        return (Item){ITEM_AGAIN, (uint8_t)capture, .count = 2};
    }
    Item item = {ITEM_SET, .count = (uint32_t)set_length(lua, text, left)};
    if (item.count < left && text[item.count] && strchr("?*+-", text[item.count])) item.repeat = (char)text[item.count];
    return item;
}

static void begin_search(Search *search, lua_State *lua, int subject_index, int pattern_index, bool may_anchor) {
    size_t subject_length, length;
    search->lua = lua;
    search->subject = (const unsigned char *)luaL_checklstring(lua, subject_index, &subject_length);
    search->end = search->subject + subject_length;
    search->pattern = (const unsigned char *)luaL_checklstring(lua, pattern_index, &length);
    search->anchored = may_anchor && search->pattern[0] == '^';
    search->item_count = search->capture_count = 0;
    search->steps = 0;
    sandbox_charge(lua, WORK_CALL + length);
    uint32_t open = 0;
    for (size_t at = search->anchored; at < length;) {
        if (search->item_count == MAX_ITEMS) sandbox_raise(lua, "a pattern has at most %d items", MAX_ITEMS);
        Item item = read_item(search, search->pattern + at, length - at, &open);
        item.from = (uint32_t)at;
        at += item.count + (item.repeat != 0);
        search->items[search->item_count++] = item;
    }
    if (open) sandbox_raise(lua, "unfinished capture");
}

/* ---- Matching ---- */

static bool in_class(int c, int letter) {
    if (tolower(letter) == 'z') return !c == (letter == 'z'); /* from Lua 5.1; 5.4 still has it, and libraries use it */
    static const char letters[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *known = isalpha(letter) ? strchr(letters, tolower(letter)) : NULL;
    return known ? !tests[known - letters](c) == !!isupper(letter) : c == letter;
}

static bool in_set(Search *search, const unsigned char *set, size_t length, int c) {
    count_steps(search, 1 + length / 4);
    if (length == 1) return set[0] == '.' || set[0] == c;
    if (set[0] == '%') return in_class(c, set[1]);
    bool negated = set[1] == '^';
    for (const unsigned char *at = set + 1 + negated, *end = set + length - 1; at < end;) {
        int width = at[0] == '%' ? 2 : at + 2 < end && at[1] == '-' ? 3 : 1;
        if (width == 2 ? in_class(c, at[1]) : at[0] <= c && c <= at[width - 1]) return !negated;
        at += width;
    }
    return negated;
}

static bool item_accepts(Search *search, const Item *item, const unsigned char *at) {
    return at < search->end && in_set(search, search->pattern + item->from, item->count, *at);
}

static const unsigned char *pass_balanced(Search *search, const unsigned char *at, int opener, int closer) {
    if (at == search->end || *at != opener) return NULL;
    for (size_t depth = 1; ++at < search->end; count_steps(search, 1)) {
        if (*at != closer)
            depth += *at == opener;
        else if (--depth == 0)
            return at + 1;
    }
    return NULL;
}

/* Where an item that can match in only one way ends, or NULL. */
static const unsigned char *pass_item(Search *search, const Item *item, const unsigned char *at) {
    const unsigned char *text = search->pattern + item->from;
    switch ((ItemKind)item->kind) {
    case ITEM_SET: return item_accepts(search, item, at) ? at + 1 : NULL;
    case ITEM_OPEN:
    case ITEM_POSITION:
        search->captures[item->capture].start = at;
        search->captures[item->capture].length = POSITION_CAPTURE;
        return at;
    case ITEM_CLOSE: search->captures[item->capture].length = at - search->captures[item->capture].start; return at;
    case ITEM_AGAIN: {
        ptrdiff_t length = search->captures[item->capture].length;
        if (length < 0 || length > search->end - at) return NULL;
        count_steps(search, (size_t)length / BYTES_PER_WORK);
        return memcmp(at, search->captures[item->capture].start, (size_t)length) == 0 ? at + length : NULL;
    }
    case ITEM_BALANCE: return pass_balanced(search, at, text[2], text[3]);
    case ITEM_FRONTIER: {
        bool before = in_set(search, text + 2, item->count - 2, at > search->subject ? at[-1] : 0);
        return !before && in_set(search, text + 2, item->count - 2, at < search->end ? *at : 0) ? at : NULL;
    }
    case ITEM_END: return at == search->end ? at : NULL;
    }
    return NULL;
}

/* Where a match of the items from `index` on ends, or NULL. It recurses once for each repeated item. */
static const unsigned char *match_from(Search *search, int index, const unsigned char *at) {
    for (; at && index < search->item_count && !search->items[index].repeat; index++) {
        count_steps(search, 1);
        at = pass_item(search, &search->items[index], at);
    }
    count_steps(search, 1);
    if (!at || index == search->item_count) return at;
    const Item *item = &search->items[index];
    const unsigned char *end = NULL;
    if (item->repeat == '-') {
        while (!(end = match_from(search, index + 1, at)) && item_accepts(search, item, at)) at++;
        return end;
    }
    ptrdiff_t taken = 0;
    while (!(item->repeat == '?' && taken) && item_accepts(search, item, at + taken)) taken++;
    for (; !end && taken >= (item->repeat == '+'); taken--) end = match_from(search, index + 1, at + taken);
    return end;
}

/* Moves `*start` to the first match that does not end at `previous_end`, and returns its end; or NULL. */
static const unsigned char *find_match(Search *search, const unsigned char **start, const unsigned char *previous_end) {
    const unsigned char *end;
    for (;; ++*start) {
        end = match_from(search, 0, *start);
        if (end == previous_end) end = NULL;
        if (end || search->anchored || *start == search->end) break;
    }
    pay(search);
    return end;
}

/* Without captures, the whole match is the first. */
static void push_capture(const Search *search, int index, const unsigned char *start, const unsigned char *end) {
    if (search->capture_count) start = search->captures[index].start;
    ptrdiff_t length = search->capture_count ? search->captures[index].length : end - start;
    if (length == POSITION_CAPTURE)
        lua_pushinteger(search->lua, start - search->subject + 1);
    else
        lua_pushlstring(search->lua, (const char *)start, (size_t)length);
}

static int push_captures(const Search *search, const unsigned char *start, const unsigned char *end) {
    int count = search->capture_count ? search->capture_count : 1;
    luaL_checkstack(search->lua, count, "too many captures");
    for (int i = 0; i < count; i++) push_capture(search, i, start, end);
    return count;
}

/* ---- The four functions ---- */

/* The third argument as an offset into the first; it may lie beyond the end. */
static size_t start_offset(lua_State *lua, size_t *length) {
    luaL_checklstring(lua, 1, length);
    lua_Integer start = luaL_optinteger(lua, 3, 1);
    if (start < 0) start += (lua_Integer)*length + 1;
    return start > 0 ? (size_t)start - 1 : 0;
}

static int push_nothing_found(lua_State *lua) {
    lua_pushnil(lua);
    return 1;
}

static int find_plain(lua_State *lua, size_t offset) {
    size_t length, wanted_length;
    const char *subject = lua_tolstring(lua, 1, &length), *wanted = lua_tolstring(lua, 2, &wanted_length);
    while (wanted_length) {
        if (offset + wanted_length > length) return push_nothing_found(lua);
        const char *first = memchr(subject + offset, wanted[0], length - wanted_length - offset + 1);
        size_t place = first ? (size_t)(first - subject) : length;
        sandbox_charge(lua, 2 + (place - offset + wanted_length) / 64);
        offset = place;
        if (first && memcmp(first, wanted, wanted_length) == 0) break;
        offset++;
    }
    lua_pushinteger(lua, (lua_Integer)offset + 1);
    lua_pushinteger(lua, (lua_Integer)offset + (lua_Integer)wanted_length);
    return 2;
}

static int find_or_match(lua_State *lua, bool positions) {
    size_t length, pattern_length, offset = start_offset(lua, &length);
    const char *pattern = luaL_checklstring(lua, 2, &pattern_length);
    if (offset > length) return push_nothing_found(lua);
    sandbox_charge(lua, pattern_length / BYTES_PER_WORK);
    if (positions && (lua_toboolean(lua, 4) || strcspn(pattern, "^$*+?.([%-") == pattern_length))
        return find_plain(lua, offset);
    Search search;
    begin_search(&search, lua, 1, 2, true);
    const unsigned char *start = search.subject + offset, *end = find_match(&search, &start, NULL);
    if (!end) return push_nothing_found(lua);
    if (!positions) return push_captures(&search, start, end);
    lua_pushinteger(lua, start - search.subject + 1);
    lua_pushinteger(lua, end - search.subject);
    return 2 + (search.capture_count ? push_captures(&search, start, end) : 0);
}

static int find(lua_State *lua) { return find_or_match(lua, true); }
static int match(lua_State *lua) { return find_or_match(lua, false); }

/* Upvalues: the subject, the pattern, the offset reached, and whether a match ended there. */
static int step_matches(lua_State *lua) {
    Search search;
    begin_search(&search, lua, lua_upvalueindex(1), lua_upvalueindex(2), false);
    lua_Integer offset = lua_tointeger(lua, lua_upvalueindex(3));
    if (offset > search.end - search.subject) return 0;
    const unsigned char *start = search.subject + offset;
    const unsigned char *end = find_match(&search, &start, lua_toboolean(lua, lua_upvalueindex(4)) ? start : NULL);
    if (!end) return 0;
    lua_pushinteger(lua, end - search.subject);
    lua_replace(lua, lua_upvalueindex(3));
    lua_pushboolean(lua, true);
    lua_replace(lua, lua_upvalueindex(4));
    return push_captures(&search, start, end);
}

static int match_all(lua_State *lua) {
    size_t length, offset = start_offset(lua, &length);
    luaL_checkstring(lua, 2);
    lua_settop(lua, 2);
    lua_pushinteger(lua, (lua_Integer)offset);
    lua_pushboolean(lua, false);
    lua_pushcclosure(lua, step_matches, 4);
    return 1;
}

static void add_template(Search *search, luaL_Buffer *result, const unsigned char *start, const unsigned char *end) {
    size_t length;
    const char *text = lua_tolstring(search->lua, 3, &length);
    count_steps(search, length);
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '%' || text[++i] == '%') {
            luaL_addchar(result, text[i]);
        } else if (text[i] == '0') {
            luaL_addlstring(result, (const char *)start, (size_t)(end - start));
        } else if (text[i] >= '1' && text[i] <= '9' && (text[i] == '1' || text[i] - '1' < search->capture_count)) {
            push_capture(search, text[i] - '1', start, end);
            luaL_addvalue(result);
        } else {
            sandbox_raise(search->lua, "invalid use of '%%' in replacement string");
        }
    }
}

static void add_replacement(Search *search, luaL_Buffer *result, const unsigned char *start, const unsigned char *end) {
    lua_State *lua = search->lua;
    if (lua_isstring(lua, 3)) {
        add_template(search, result, start, end);
        return;
    }
    if (lua_istable(lua, 3)) {
        push_capture(search, 0, start, end);
        lua_gettable(lua, 3);
    } else {
        lua_pushvalue(lua, 3);
        lua_call(lua, push_captures(search, start, end), 1);
    }
    if (!lua_toboolean(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushlstring(lua, (const char *)start, (size_t)(end - start));
    }
    if (!lua_isstring(lua, -1)) sandbox_raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    luaL_addvalue(result);
}

static int substitute(lua_State *lua) {
    Search search;
    begin_search(&search, lua, 1, 2, true);
    luaL_argexpected(lua, lua_isstring(lua, 3) || lua_istable(lua, 3) || lua_isfunction(lua, 3), 3,
                     "string/function/table");
    lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    luaL_Buffer result;
    luaL_buffinit(lua, &result);
    const unsigned char *copied = search.subject;
    for (; count < most && !(search.anchored && count); count++) {
        const unsigned char *start = copied, *end = find_match(&search, &start, count ? copied : NULL);
        if (!end) break;
        size_t before = luaL_bufflen(&result);
        luaL_addlstring(&result, (const char *)copied, (size_t)(start - copied));
        add_replacement(&search, &result, start, end);
        count_steps(&search, WORK_CALL + (luaL_bufflen(&result) - before) / BYTES_PER_WORK);
        copied = end;
    }
    luaL_addlstring(&result, (const char *)copied, (size_t)(search.end - copied));
    luaL_pushresult(&result);
    lua_pushinteger(lua, count);
    return 2;
}

const luaL_Reg pattern_functions[] = {
    {"find", find}, {"match", match}, {"gmatch", match_all}, {"gsub", substitute}, {NULL, NULL},
};
