/* What a bot does: it wanders about near where it appeared, and now and then jumps or presses "fire". */
#include "apps/cli/bots.h"

#include "base/maths.h"
#include "client/client.h"

#include <math.h>

#define ROAM_STUDS 60.0f

static void choose_way(Bot *bot, Random *random, double now) {
    /* The server's word on it, which even a bot without a copy has. */
    const OwnState *own = &bot->client->play.own;
    if (!own->character.generation) return;
    const float place[2] = {own->state.position.x, own->state.position.z};
    if (instance_id_pack(own->character) != bot->character) {
        bot->character = instance_id_pack(own->character);
        for (int i = 0; i < 2; i++) bot->home[i] = place[i];
    }
    bool metric = bot->client->replica.steps_per_unit == motion_steps_per_unit(true);
    float roam = ROAM_STUDS * (metric ? 0.28f : 1), way[2];
    for (int i = 0; i < 2; i++) way[i] = bot->home[i] + random_between(random, -roam, roam) - place[i];
    float length = max_f(sqrtf(way[0] * way[0] + way[1] * way[1]), 1e-6f);
    bot->input = (TumbleInput){sizeof(TumbleInput), {way[0] / length, way[1] / length}, {way[0], 0, way[1]}};
    bot->input.buttons = random_below(random, 5) ? 0 : TUMBLE_SPRINT;
    bot->input.throttle = 1;
    bot->input.steer = random_between(random, -1, 1);
    bot->turn_time = now + random_between(random, 1, 3);
}

void bot_play(Bot *bot, Random *random, double now) {
    bool turns = now >= bot->turn_time;
    if (turns) choose_way(bot, random, now);
    TumbleInput input = bot->input;
    if (now >= bot->press_time) {
        if (random_below(random, 2)) {
            input.buttons |= TUMBLE_JUMP;
        } else {
            tumble_set_action(bot->client, "fire", 1);
            tumble_set_action(bot->client, "fire", 0);
        }
        bot->press_time = now + random_between(random, 0.5f, 2.5f);
    }
    if (turns || input.buttons != bot->buttons || !bot->client->play.active) tumble_set_input(bot->client, &input);
    bot->buttons = input.buttons;
}
