#include "server/host/script_link.h"

#include "world/classes/script.h"

#include <string.h>

/* A session may be one second's worth of messages ahead of its rate. */
static bool within_rate(Session *session) {
    double rate = (double)session->all->settings->max_remote_rate, now = (double)session->all->tick / TICKS_PER_SECOND;
    double due = fmax(session->remotes_due, now) + 1 / rate;
    if (due > now + 1 + 1e-6) return false;
    session->remotes_due = due;
    return true;
}

void script_link_read_remote(Session *session, Wire *w) {
    Sessions *all = session->all;
    w->failed |= w->left >= PROTOCOL_MAX_REMOTE_BYTES;
    wire_u64(w, &(uint64_t){0}, PROTOCOL_MAX_COUNTER);
    RemoteMessage message = remote_read(w, &all->remote_values, &all->remote_text);
    if (w->failed) return;
    const RemoteEvent *remote = world_instance_of(all->world, message.remote, &remote_event_class);
    bool heard = session->role == ROLE_PLAYER && remote && viewer_may_see(session->viewer, message.remote);
    if (!heard || !within_rate(session)) {
        all->remotes_dropped++;
        /* A reliable message is never lost in silence. */
        if (heard && remote->reliable) session_close(session, CLOSE_FLOOD, "the client sent too many remote events");
        return;
    }
    viewer_blank_hidden(session->viewer, all->remote_values.items, message.count);
    sim_input_remote(session->arriving ? &session->held : &all->input, session->peer, &message);
    all->remotes_received++;
}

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

static void log_output(ScriptLink *link, const ScriptsReport *report, const Log *log, bool second_ends) {
    for (uint32_t i = 0; i < report->line_count; i++) {
        const ScriptLine *line = &report->lines[i];
        link->errors += line->kind == LINE_ERROR;
        link->stops += line->kind == LINE_STOPPED;
        bool rare = line->kind == LINE_STOPPED || line->kind == LINE_NOTE;
        if (!rare && link->recent_lines >= SCRIPT_LOG_LINES_PER_SECOND) {
            link->skipped_lines++;
            continue;
        }
        link->recent_lines += log_line(log, line);
    }
    if (!second_ends) return;
    if (link->skipped_lines)
        log_write(log, LOG_WARNING, "scripts said more than %d lines in a second; %u were left out",
                  SCRIPT_LOG_LINES_PER_SECOND, link->skipped_lines);
    link->recent_lines = link->skipped_lines = 0;
}

void script_link_pass_on(ScriptLink *link, const Sim *sim, Sessions *sessions) {
    const World *world = sim_world(sim);
    const ScriptsReport *report = &sim_report(sim)->scripts;
    log_output(link, report, &sessions->settings->log, world->tick % TICKS_PER_SECOND == 0);
    for (uint32_t i = 0; i < report->post_count; i++) {
        const RemotePost *post = &report->posts[i];
        const Player *player = world_instance_of(world, post->player, &player_class);
        Viewer *viewer = player ? sessions->by_peer.items[player->session].viewer : NULL;
        if (post->player.generation && !viewer) continue;
        replicator_post(sessions->replicator, viewer, &post->message, post->reliable);
        link->remotes_sent++;
    }
}

void script_link_kick(const Sim *sim, Sessions *sessions) {
    const SimReport *report = sim_report(sim);
    for (uint32_t i = 0; i < report->kick_count; i++) {
        Session *session = &sessions->by_peer.items[report->kicks[i].session];
        if (session->state == SESSION_ADMITTED) session_close(session, CLOSE_KICKED, report->kicks[i].reason);
    }
}
