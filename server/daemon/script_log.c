#include "server/daemon/script_log.h"

#include <string.h>

/* As text, each line of a traceback or a print gets a line of the log. Returns how many that took. */
static uint32_t log_line(const Log *log, const ScriptLine *line) {
    LogLevel level = line->kind == LINE_PRINT || line->kind == LINE_NOTE ? LOG_INFO
                     : line->kind == LINE_WARNING                        ? LOG_WARNING
                                                                         : LOG_ERROR;
    if (log->json) {
        const LogField fields[] = {{"script", line->script}, {"tick", .number = (double)line->tick}, {NULL}};
        log_write_fields(log, level, fields, "%s", line->text);
        return 1;
    }
    uint32_t count = 0;
    const char *text = line->text;
    do {
        size_t length = strcspn(text, "\n"), indent = text[0] == '\t';
        size_t carriage_return = length > indent && text[length - 1] == '\r';
        log_write(log, level, "%s: %s%.*s", line->script, indent ? "  " : "", (int)(length - indent - carriage_return),
                  text + indent);
        text += length + (text[length] != 0);
    } while (++count < SCRIPT_LOG_LINES_PER_SECOND && *text);
    return count;
}

void script_log_write(ScriptLog *state, const Sim *sim, SourceMaps *maps, const Log *log) {
    const ScriptsReport *report = &sim_report(sim)->scripts;
    for (uint32_t i = 0; i < report->line_count; i++) {
        const ScriptLine *line = &report->lines[i];
        state->errors += line->kind == LINE_ERROR;
        state->stops += line->kind == LINE_STOPPED;
        bool rare = line->kind == LINE_STOPPED || line->kind == LINE_NOTE;
        if (!rare && state->recent_lines >= SCRIPT_LOG_LINES_PER_SECOND) {
            state->skipped_lines++;
            continue;
        }
        ScriptLine shown = *line;
        if (line->kind != LINE_PRINT) shown.text = source_maps_apply(maps, line->text);
        state->recent_lines += log_line(log, &shown);
    }
    if (sim_world(sim)->tick % TICKS_PER_SECOND) return;
    if (state->skipped_lines)
        log_write(log, LOG_WARNING, "scripts said more than %d lines in a second; %u were left out",
                  SCRIPT_LOG_LINES_PER_SECOND, state->skipped_lines);
    state->recent_lines = state->skipped_lines = 0;
}
