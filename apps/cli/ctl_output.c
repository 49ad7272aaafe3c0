#include "apps/cli/ctl_output.h"

#include "base/array.h"
#include "base/json/writer.h"

#include <stdlib.h>
#include <time.h>

typedef enum TextForm { AS_WORDS, AS_LINES, AS_JSON } TextForm;

/* Players chose some of this text, so it must not steer the terminal. */
static void put_safely(FILE *to, const char *text, TextForm form) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool wide_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0, layout = *c == '\n' || *c == '\t';
        c += wide_control;
        if (wide_control || *c == 0x7f || (*c < ' ' && !(layout && form == AS_LINES)))
            fprintf(to, form == AS_JSON ? "\\u%04x" : "\\x%02x", *c);
        else
            fputc(*c, to);
    }
}

void put_line(FILE *to, const char *text) {
    put_safely(to, text, AS_LINES);
    fputc('\n', to);
}

const char *text_of(const Json *item) { return json_is(item, JSON_STRING) ? item->text : ""; }

static void print_json(const Json *item) {
    char *text = json_to_text(item);
    put_safely(stdout, text, AS_JSON);
    putchar('\n');
    free(text);
}

void print_players(const Json *answer) {
    printf("%-20s %-9s %-21s %7s %7s  %s\n", "ID", "ROLE", "ADDRESS", "PING-MS", "SECONDS", "NAME");
    json_each(client, json_member(answer, "players")) {
        printf("%-20s %-9s %-21s %7.0f %7.0f  ", text_of(json_member(client, "userId")),
               json_is(json_member(client, "away"), JSON_TRUE) ? "away" : text_of(json_member(client, "role")),
               text_of(json_member(client, "address")), json_number(json_member(client, "pingMs")),
               json_number(json_member(client, "seconds")));
        put_line(stdout, text_of(json_member(client, "name")));
    }
}

void print_kicked(const Json *answer) {
    fputs("kicked ", stdout);
    put_line(stdout, text_of(json_member(json_member(answer, "kicked"), "name")));
}

static void print_values(const Json *values, const char *mark) {
    json_each(value, values) {
        printf("  %s", mark);
        put_safely(stdout, value->key ? value->key : "", AS_WORDS);
        fputs(" = ", stdout);
        print_json(value);
    }
}

static void print_instance(const Json *instance, int indent) {
    printf("%*s", indent, "");
    put_safely(stdout, text_of(json_member(instance, "name")), AS_WORDS);
    printf(" (%s)\n", text_of(json_member(instance, "class")));
    print_values(json_member(instance, "properties"), ".");
    print_values(json_member(instance, "attributes"), "@");
    const Json *omitted = json_member(instance, "omitted");
    json_each(child, json_member(instance, "children")) print_instance(child, indent + 2);
    if (omitted) printf("%*s... %.0f not shown\n", indent + 2, "", json_number(omitted));
}

void print_tree(const Json *answer) { print_instance(answer, 0); }

void print_result(const Json *answer) {
    if (text_of(json_member(answer, "result"))[0]) put_line(stdout, text_of(json_member(answer, "result")));
}

static void print_costs(const Json *rows, const char *heading, const char *counted) {
    if (!json_count(rows)) return;
    bool is_time = json_member(rows->child, "ms");
    printf("\n%10s %10s %10s  %s\n", is_time ? "MS/TICK" : "KB/S", is_time ? "WORST-MS" : "", counted, heading);
    json_each(row, rows) {
        if (is_time)
            printf("%10.3f %10.3f", json_number(json_member(row, "ms")), json_number(json_member(row, "worstMs")));
        else
            printf("%10.3f %10s", json_number(json_member(row, "bytesPerSecond")) / 1000, "");
        if (counted[0])
            printf(" %10.1f  ", json_number(json_member(row, "perSecond")));
        else
            printf("%13s", "");
        put_safely(stdout, text_of(json_member(row, "name")), AS_WORDS);
        if (json_member(row, "note")) printf(" (%s)", text_of(json_member(row, "note")));
        putchar('\n');
    }
}

void print_top(const Json *answer) {
    static const char *const tables[][3] = {
        {"phases", "PHASE", ""},
        {"scripts", "SCRIPT", "RUNS/S"},
        {"handlers", "HANDLER", "RUNS/S"},
        {"islands", "ISLAND", ""},
        {"classes", "CLASS", "SENT/S"},
        {"properties", "PROPERTY", "SENT/S"},
        {"attributes", "ATTRIBUTE", "SENT/S"},
        {"remotes", "REMOTE", "SENT/S"},
    };
    printf("Over %.0f ticks. Bytes are those of all clients together.\n", json_number(json_member(answer, "ticks")));
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        print_costs(json_member(answer, tables[i][0]), tables[i][1], tables[i][2]);
    const char *key = text_of(json_member(answer, "pageKey"));
    if (key[0]) printf("\nTo watch this live, add to the web address: /tumble.html#costs=%s\n", key);
}

void print_reloaded(const Json *answer) {
    const Json *files = json_member(answer, "reloaded");
    if (!(int)json_count(files)) puts("no file has changed");
    json_each(file, files) {
        fputs("reloaded ", stdout);
        put_line(stdout, text_of(file));
    }
}

void print_saved(const Json *answer) {
    fputs("saved ", stdout);
    put_line(stdout, text_of(json_member(answer, "saved")));
}

void print_draining(const Json *answer) {
    (void)answer;
    puts("draining");
}

void print_data(const Json *answer) { print_json(json_member(answer, "result")); }

void print_done(const Json *answer) {
    puts(json_is(json_member(answer, "result"), JSON_FALSE) ? "there was no ban" : "done");
}

void print_bans(const Json *answer) {
    printf("%-20s %-20s  %s\n", "ID", "UNTIL", "REASON");
    json_each(ban, json_member(answer, "result")) {
        const Json *end = json_member(ban, "until");
        char until[32] = "-";
        struct tm parts;
        if (json_is(end, JSON_NUMBER) && gmtime_r(&(time_t){(time_t)end->integer}, &parts))
            strftime(until, sizeof until, "%FT%TZ", &parts);
        printf("%-20s %-20s  ", text_of(json_member(ban, "userId")), until);
        put_safely(stdout, text_of(json_member(ban, "reason")), AS_WORDS);
        putchar('\n');
    }
}
