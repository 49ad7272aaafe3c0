/* Who owns what, and what their client makes of it. */
#include "tests/players/game.h"

#include <string.h>

#define SCRIPT(source) "{'class': 'Script', 'source': 'local V = Vector3.new " source "'}"
#define ON_JOIN(source) SCRIPT("Players.playerAdded:connect(function(player) " source " end)")
#define LOOSE(name, rest) "{'class': 'Part', 'name': '" name "', 'anchored': false, " rest "}"
#define CRATE(rest) LOOSE("Crate", "'size': [4, 4, 4], 'density': 0.1, " rest)

static Contestant *join_predicting(Game *game, Vec3 position) {
    Contestant *player = game_join(game, BAD_LINK, position);
    tumble_predict(player->client);
    game_run(game, 60);
    return player;
}

static const Player *owner_of(const Game *game, TumbleId part) {
    const World *world = sim_world(game->server.sim);
    Mechanism mechanism;
    cr_assert(mechanism_find(world, world_part(world, instance_id_unpack(part)), &mechanism, NULL));
    return mechanism_owner(world, &mechanism);
}

static uint32_t count_predicted(const Contestant *player) {
    uint32_t count = 0;
    for (TumbleId id = 0; (id = tumble_next(player->client, id));)
        count += tumble_is_a(player->client, id, "Part") && tumble_is_predicted(player->client, id);
    return count;
}

Test(owned, only_a_loose_assembly_of_bounded_size_can_be_owned) {
    Game *game = game_create(
        "",
        FLOOR ", " ON_JOIN(
            "local function try(part) print((select(2, pcall(part.setNetworkOwner, part, player)) or "
            "`fine`):match(`[^: ][^:]*$`)) end "
            "local floor, last = workspace:find(`Floor`) try(floor) floor:setNetworkOwner(nil) "
            "local sign = workspace:add(`Part`, {name = `Sign`, anchored = false}) "
            "local weld = workspace:add(`WeldConstraint`, {part0 = floor, part1 = sign}) try(sign) "
            "weld:destroy() try(sign) print(sign:getNetworkOwner()) sign.anchored = true print(sign:getNetworkOwner()) "
            "for i = 1, 33 do local link = workspace:add(`Part`, {anchored = false, position = V(5 * i, 1, 50)}) "
            "if last then workspace:add(`RopeConstraint`, {part0 = last, part1 = link}) end last = link "
            "if i >= 32 then print((pcall(link.setNetworkOwnershipAuto, link))) end end"),
        NULL, 1);
    game_join(game, BAD_LINK, vec3(20, 3, 0));
    cr_assert_str_eq(game->printed, "only a loose assembly can be owned, and Floor is anchored\n"
                                    "only a loose assembly can be owned, and Sign is welded to an anchored part\n"
                                    "fine\nA\nnil\ntrue\nfalse\n");
    game_destroy(game);
}

Test(owned, a_driver_comes_before_a_choice_and_nil_before_both) {
    Game *game = game_create(
        "",
        FLOOR ", {'class': 'VehicleSeat', 'name': 'Seat', 'anchored': false, 'position': [0, 0.5, 0]}, " ON_JOIN(
            "if player.name == `A` then return end "
            "local seat, a = workspace:find(`Seat`), Players:getPlayers()[1] "
            "local function say() print(seat:getNetworkOwner()) end "
            "say() seat:setNetworkOwner(player) say() seat:setNetworkOwner(nil) say() seat:setNetworkOwner(player) "
            "a.character.sit = false say() seat.networkOwnership = `driver` say()"),
        NULL, 1);
    game_join(game, BAD_LINK, vec3(0, 4, 0));
    game_join(game, BAD_LINK, vec3(20, 3, 0));
    cr_assert_str_eq(game->printed, "A\nA\nnil\nB\nnil\n");
    game_destroy(game);
}

Test(owned, a_pushed_crate_moves_before_the_server_knows) {
    Game *game = game_create("", FLOOR ", " CRATE("'position': [3.1, 2, 0], 'networkOwnership': 'auto'"), NULL, 2);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleId crate = id_named(game, "Crate");
    steer(player, 1, 0, 0);
    while (drawn_pose(player, crate).position.x < 3.15f && game->server.now < 10) game_run(game, 1);
    expect_near(true_pose(game, crate).position.x, 3.1, 1e-3);
    for (int tick = 0; tick < 180; tick++) {
        game_run(game, 1);
        expect_near(drawn_pose(player, crate).position.x - drawn_position(player).x, 3.1, 0.4);
    }
    cr_assert_gt(true_pose(game, crate).position.x, 20);
    cr_assert_lt(tumble_stat(player->client, TUMBLE_STAT_LARGEST_CORRECTION), 0.5);
    game_destroy(game);
}

/* It is taken within 16 studs and kept to 24; a rival needs two thirds of the distance, less a stud. */
Test(owned, the_nearest_player_keeps_it_until_another_is_clearly_nearer) {
    Game *game = game_create(
        "",
        FLOOR ", " CRATE("'position': [0, 2, 0]") ", " SCRIPT(
            "local crate = workspace:find(`Crate`) crate:setNetworkOwnershipAuto() "
            "while #Players:getPlayers() < 2 do task.wait() end local a, b = table.unpack(Players:getPlayers()) "
            "for _, far in ipairs({{17, 50}, {15, 50}, {23, 50}, {25, 50}, {12, 50}, {12, 11}, {12, 7.5}, {12, 6.5}, "
            "{6, 6.5}, {6, 25}}) do "
            "a.character:teleport(V(-2 - far[1], 2.5, 0)) b.character:teleport(V(2 + far[2], 2.5, 0)) "
            "task.wait(0.25) print(crate:getNetworkOwner()) end"),
        NULL, 3);
    game_join(game, BAD_LINK, vec3(-100, 3, 0));
    game_join(game, BAD_LINK, vec3(100, 3, 0));
    game_run(game, 60);
    cr_assert_str_eq(game->printed, "nil\nA\nA\nnil\nA\nA\nA\nB\nB\nA\n");
    game_destroy(game);
}

Test(owned, handing_a_moving_body_to_and_fro_never_jumps) {
    Game *game = game_create(
        "",
        FLOOR ", " CRATE("'position': [-200, 2, 20], 'friction': 0, 'frictionCombine': 'min'") ", " ON_JOIN(
            "local crate = workspace:find(`Crate`) crate.velocity = V(30, 0, 0) "
            "for i = 1, 20 do task.wait(0.3 + i % 3) crate:setNetworkOwner(i % 2 == 1 and player or nil) end"),
        NULL, 4);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleId crate = id_named(game, "Crate");
    int handovers = 0;
    for (int tick = 0; tick < 900; tick++) {
        float before = drawn_pose(player, crate).position.x;
        int32_t was = tumble_is_predicted(player->client, crate);
        game_run(game, 1);
        handovers += was != tumble_is_predicted(player->client, crate);
        expect_near(drawn_pose(player, crate).position.x - before, 0.5, 0.5); /* not back, nor twice as fast */
    }
    cr_assert_geq(handovers, 8);
    game_destroy(game);
}

Test(owned, a_teleport_is_not_eased) {
    Game *game = game_create("",
                             FLOOR ", " CRATE("'position': [0, 2, 20]") ", " ON_JOIN(
                                 "local crate = workspace:find(`Crate`) crate:setNetworkOwner(player) task.wait(4) "
                                 "crate:teleport(V(5, 2, 20))"),
                             NULL, 5);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    float x = 0;
    for (int tick = 0; tick < 120; tick++) {
        game_run(game, 1);
        x = drawn_pose(player, id_named(game, "Crate")).position.x;
        expect_near(fabsf(x - 2.5f), 2.5, 0.01);
    }
    cr_assert_gt(x, 4);
    game_destroy(game);
}

/* An arm on a motor that has made many turns, with a weight on a rod, a spring, a heavy welded part and a mover. It is
 * handed over in motion, far from the poses that its joints were set up in. */
#define CONTRAPTION(unit)                                                                                              \
    ON_JOIN("local u = " unit " local function part(name, x, y, more) "                                                \
            "local p = workspace:add(`Part`, {name = name, anchored = false, size = V(2, 1, 1) * u, position = V(x + " \
            "300, y, 0) * u}) "                                                                                        \
            "for k, v in pairs(more or {}) do p[k] = v end return p end "                                              \
            "local post = part(`Post`, 0, 30, {anchored = true}) "                                                     \
            "local arm = part(`Arm`, 1, 30, {angularDamping = 0.5}) local tip = part(`Tip`, 3, 30, {density = 3}) "    \
            "local weight, bob = part(`Weight`, 3, 24, {linearDamping = 0.9, canCollide = false}), part(`Bob`, 3, "    \
            "20, {mass = 0.5 * u^3, gravityScale = 0.5, canCollide = false}) "                                         \
            "workspace:add(`WeldConstraint`, {part0 = arm, part1 = tip}) "                                             \
            "workspace:add(`HingeConstraint`, {part0 = post, part1 = arm, pivot1 = V(-u, 0, 0), axis = V(0, 0, 1), "   \
            "servoEnabled = true, targetAngle = 36000, servoSpeed = 2, motorMaxTorque = 1e6}) "                        \
            "workspace:add(`RodConstraint`, {attachment0 = tip:add(`Attachment`), part1 = weight}) "                   \
            "workspace:add(`SpringConstraint`, {part0 = weight, part1 = bob, stiffness = 40 * u^3, damping = u^3}) "   \
            "bob:add(`VectorForce`, {force = V(5, 0, 0) * u^4}) "                                                      \
            "task.wait(3) bob:setNetworkOwner(player)")

static void follow_contraption(const char *workspace, const char *objects, float stud) {
    Game *game = game_create(workspace, objects, NULL, 6);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    cr_assert_eq(count_predicted(player), 4);
    TumbleId bob = id_named(game, "Bob");
    float way = 0;
    for (int tick = 0; tick < 300; tick++) {
        Vec3 before = true_pose(game, bob).position;
        game_run(game, 1);
        way += vec3_distance(before, true_pose(game, bob).position);
        if (!player->session->inputs->late_ticks)
            cr_assert_lt(player->client->play.prediction->scene.smoothing.correction, 0.05f * stud);
    }
    cr_assert_gt(way, 15 * stud);
    cr_assert_gt(player->client->play.prediction->scene.smoothing.comparisons, 80);
    game_destroy(game);
}

Test(owned, all_that_is_jointed_is_predicted_with_its_settings) {
    follow_contraption("", FLOOR ", " CONTRAPTION("1"), 1);
}
Test(owned, the_same_in_a_flat_world) { follow_contraption("'dimensions': 2", FLOOR ", " CONTRAPTION("1"), 1); }
Test(owned, the_same_in_meters) { follow_contraption("'units': 'meters'", FLOOR ", " CONTRAPTION("0.28"), 0.28f); }

Test(owned, a_passenger_rides_on_the_predicted_seat) {
    Game *game = game_create("",
                             FLOOR ", {'class': 'Seat', 'name': 'Sled', 'anchored': false, 'position': [0, 0.5, 20]}, "
                                   "{'class': 'Character', 'name': 'Guest', 'position': [0, 3.6, 20]}, " ON_JOIN(
                                       "local sled = workspace:find(`Sled`) sled:setNetworkOwner(player) task.wait(1) "
                                       "sled:add(`LinearVelocity`, {vectorVelocity = V(40, 0, 0)})"),
                             NULL, 7);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    TumbleId sled = id_named(game, "Sled");
    cr_assert(tumble_is_predicted(player->client, sled));
    expect_vec3(drawn_pose(player, id_named(game, "Guest")).position,
                pose_apply(drawn_pose(player, sled), vec3(0, 3, 0)), 0.05);
    cr_assert_gt(drawn_pose(player, sled).position.x, 50);
    game_destroy(game);
}

Test(owned, however_much_is_owned_and_rewritten_it_takes_a_bounded_share_of_the_budget) {
    Game *game =
        game_create("",
                    FLOOR ", " ON_JOIN(
                        "local all = {} for i = 1, 200 do all[i] = workspace:add(`Part`, {anchored = false, position "
                        "= V(6 * i - 600, 1, 30)}) end "
                        "game.stepped:connect(function() for i, part in ipairs(all) do "
                        "part.density = 1 + game.tick % 7 part.velocity = V(0, 5, 0) part:setNetworkOwner(player) end "
                        "table.insert(all, 1, table.remove(all)) end)"),
                    NULL, 8);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    game_run(game, 120);
    uint64_t bytes = player->session->own_state_bytes;
    game_run(game, 300);
    cr_assert_lt((player->session->own_state_bytes - bytes) / 5, 24000 * 3 / 4 + 2000);
    cr_assert(count_predicted(player) > 4 && count_predicted(player) <= MECHANISM_MAX_BODIES);
    game_destroy(game);
}

Test(owned, a_mechanism_with_a_hidden_part_is_not_told_of) {
    Game *game = game_create(
        "",
        FLOOR ", " CRATE("'position': [0, 2, 20]") ", " LOOSE(
            "Secret",
            "'position': [0, 2, 26], 'replication': 'never'") ", {'class': 'RopeConstraint', 'part0': 'Crate', "
                                                              "'part1': 'Secret'}, " ON_JOIN("workspace:find(`Crate`):"
                                                                                             "setNetworkOwner(player)"),
        NULL, 9);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    cr_assert(owner_of(game, id_named(game, "Crate")));
    cr_assert_eq(player->session->owned->last_serial, 0);
    game_destroy(game);
}

Test(owned, it_is_followed_through_welding_breaking_anchoring_and_destruction) {
    Game *game = game_create(
        "",
        FLOOR ", " ON_JOIN(
            "local parts, joints = {}, {} local function any(list) return list[math.random(#list)] end "
            "local function fresh(i) parts[i] = workspace:add(`Part`, {name = `P` .. i, anchored = false, position = "
            "V(6 * i, 3, 30), linearDamping = 0.9, angularDamping = 0.9}) end "
            "for i = 1, 6 do fresh(i) end "
            "for _ = 1, 300 do local i, act = math.random(6), math.random(7) local part = parts[i] "
            "if act <= 2 then joints[#joints + 1] = workspace:add(act == 1 and `WeldConstraint` or `RopeConstraint`, "
            "{part0 = part, part1 = any(parts)}) "
            "elseif act == 3 and #joints > 0 then table.remove(joints, math.random(#joints)):destroy() "
            "elseif act == 4 then part.anchored = math.random(4) == 1 elseif act == 5 then part:destroy() fresh(i) "
            "elseif act == 6 then part.velocity = V(0, 30, 0) end "
            "pcall(parts[i].setNetworkOwner, parts[i], player) task.wait(math.random() / 15) end "
            "for _, part in ipairs(parts) do part.anchored = false end "
            "for _, part in ipairs(parts) do part:setNetworkOwner(player) end print(`done`)"),
        NULL, 10);
    Contestant *player = join_predicting(game, vec3(0, 3, 0));
    while (!count_printed(game, "done")) game_run(game, 1);
    game_run(game, 300);
    cr_assert_eq(count_predicted(player), 6);
    for (char name[] = "P1"; name[1] <= '6'; name[1]++)
        expect_vec3(drawn_pose(player, id_named(game, name)).position, true_pose(game, id_named(game, name)).position,
                    0.05);
    game_destroy(game);
}

/* Whatever a damaged state says, the client goes on or closes. */
Test(owned, damaged_states_and_descriptions_do_no_harm) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        Game *game = game_create("", FLOOR ", " CONTRAPTION("1"), NULL, seed);
        Contestant *player = join_predicting(game, vec3(0, 3, 0));
        Random random = {seed};
        Owned *owned = &player->client->play.prediction->scene.owned;
        for (int round = 0; round < 60 && tumble_state(player->client) == TUMBLE_JOINED; round++) {
            OwnedState state = owned->state;
            Bytes bytes = {0};
            Wire w = message_begin(&bytes, MESSAGE_OWN_STATE);
            OwnState own = player->client->play.own;
            own.tick++;
            wire_own_state(&w, &own);
            uint32_t block = wire_open_block(&w, OWNED_SECTION_STATE), first = bytes.count;
            wire_owned_state(&w, &state);
            wire_close_block(&w, block);
            bytes.items[first + 1 + random_below(&random, bytes.count - first - 1)] ^=
                (uint8_t)(1 << random_below(&random, 7));
            core_receive(player->client, player->client->play.now, bytes.items, bytes.count);
            array_free(&bytes);
            MechanismCopy *told = owned->mechanisms.items;
            MemberCopy *member = &told->members.items[random_below(&random, told->members.count)];
            if (member->properties.count)
                member->properties.items[random_below(&random, member->properties.count)] =
                    (uint8_t)random_bits(&random);
            member->properties_are_new = true;
            if (round % 20 == 19) member->told.kind = random_below(&random, MEMBER_KIND_COUNT);
            game_run(game, 1);
            cr_assert(vec3_is_finite(drawn_pose(player, id_named(game, "Bob")).position));
        }
        game_destroy(game);
    }
}
