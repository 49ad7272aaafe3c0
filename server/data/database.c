#include "server/data/database.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>

static void clear_cells(Database *db) {
    while (db->cells.count) free(array_pop(&db->cells));
    db->columns = 0;
}

uint32_t database_run(Database *db, const char *sql, const char *types, ...) {
    Parameter parameters[DATABASE_MAX_PARAMETERS];
    int count = 0;
    va_list arguments;
    va_start(arguments, types);
    for (; types[count]; count++) {
        assert(count < DATABASE_MAX_PARAMETERS);
        Parameter *each = &parameters[count];
        *each = (Parameter){types[count]};
        if (each->type == 'i') each->integer = va_arg(arguments, int64_t);
        if (each->type == 'd') each->number = va_arg(arguments, double), each->is_null = isnan(each->number);
        if (each->type == 't') each->text = va_arg(arguments, const char *), each->is_null = !each->text;
    }
    va_end(arguments);
    clear_cells(db);
    db->failed = db->failed || !db->dialect->run(db, sql, parameters, count);
    if (db->failed) clear_cells(db);
    return db->columns ? db->cells.count / db->columns : 0;
}

const char *database_text(const Database *db, uint32_t row, uint32_t column) {
    uint32_t place = row * db->columns + column;
    return place < db->cells.count ? db->cells.items[place] : NULL;
}

int64_t database_integer(const Database *db, uint32_t row, uint32_t column) {
    const char *text = database_text(db, row, column);
    return text ? strtoll(text, NULL, 10) : 0;
}

int64_t database_begin(Database *db) {
    database_run(db, db->dialect->begin, "");
    return database_integer(db, 0, 0);
}

bool database_commit(Database *db) {
    database_run(db, "COMMIT", "");
    return !db->failed;
}

void database_close(Database *db) {
    if (!db) return;
    clear_cells(db);
    array_free(&db->cells);
    db->dialect->close(db);
}
