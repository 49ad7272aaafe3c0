#include "server/daemon/pause.h"

#include "server/match/session.h"

static bool is_in_use(const Match *match) {
    array_each(Session *const, session, &match->sessions)
        if (*session) return true;
    return match->draining || match->input.events.count;
}

void pause_update(Pause *pause, Match *match, bool wanted) {
    if (!pause->seconds) return;
    /* An answer of the database is input too, and a step would be the one to fetch it. */
    if (pause_holds(pause)) gate_receive(&match->gate, match->now);
    pause->quiet_ticks = wanted || is_in_use(match) ? 0 : pause->quiet_ticks + 1;
}

bool pause_holds(const Pause *pause) {
    return pause->seconds && (double)pause->quiet_ticks > pause->seconds * TICKS_PER_SECOND;
}
