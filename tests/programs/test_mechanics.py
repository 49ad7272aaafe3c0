"""Energy, seams, machines and fast spin: what users of other solvers report, against mechanics."""
from harness import Run, floor, joint, loose, near, same, within
from rigs import (
    awake_in_a_heap,
    batted,
    cradle,
    dragged_at_a_wall,
    drop_on_a_chain,
    energy_of_dropped_poles,
    gyroscope,
    height_on_a_light_box,
    hop_over,
    on_a_rising_pillar,
    rebound,
    rise_after_unanchoring,
    rise_on_a_bridge,
    scissor_lift,
    share_carried_by_a_belt,
    speed_kept_onto_a_ramp,
    speed_kept_round_a_bend,
    sub,
    swing_of_a_servo_arm,
    terrain,
    tilt,
    touched_by_a_blade,
    turn_in_a_gripper,
)


def test_a_ball_rolls_onto_a_wedge():
    # A ball that meets a 10 degree slope and rolls on keeps (5 cos 10 + 2) / 7 = 0.989 of its speed.
    within("the share of its speed kept", speed_kept_onto_a_ramp(one_mesh=False), 0.93, 1.01)


def test_unanchoring_a_crate_leaves_its_stack_at_rest():
    # The middle one of three resting crates is anchored for a second. Nothing does work on them.
    near("the top crate's rise", rise_after_unanchoring(1), 0, 0.1)


def test_a_ball_crosses_from_one_terrain_to_the_next():
    # Both are level at y = 0, and physics.md promises that nothing trips where surfaces lie flush.
    halves = [terrain(128, 32, lambda x, z: 0, (64 * side, 0, 0), name=f"T{side}") for side in (-1, 1)]
    near("the highest hop", hop_over(halves), 0, 0.1)


def test_a_plank_bridge_does_not_throw_a_crate():
    # The bridge hangs in very nearly its resting curve, so there is no energy to lift the crate with.
    within("the crate's rise", rise_on_a_bridge(20), -1, 1.5)


def test_a_ball_follows_a_curved_wall_of_parts():
    # Each corner takes only the speed along the next face's normal: a factor of cos 5.6 degrees.
    near("its speed over what the corners leave", speed_kept_round_a_bend(one_mesh=False), 1, 0.1)


def test_a_thin_pole_gains_no_energy_when_it_falls():
    # It is 8 long and 0.2 thick, a spear, and has no restitution: energy can only go.
    within("its energy over that of the drop", energy_of_dropped_poles(0.2), 0, 1.05)


def test_a_servo_arm_holds_still():
    # The load asks for a torque of 60,000, and each servo has 1,000,000,000.
    near("the tip's swing after 8 s", swing_of_a_servo_arm(3, 20), 0, 0.2)


def test_a_swung_blade_touches_all_in_its_arc():
    # 170 degrees in 0.15 s, through the centres of 11 balls.
    same("the balls touched", touched_by_a_blade(20), 11)


def test_a_bat_sends_the_ball_along_its_normal():
    # With no friction the blow is along the bat's normal at the moment of impact.
    within("the most degrees off", max(off for _, off in batted(20, 100)), 0, 15)


def test_a_fast_bat_does_not_pass_through_the_ball():
    # The ball leaves at (1 + e) times the bat's speed plus e times its own; half of that is asked.
    within("the least share of that speed", min(share for share, _ in batted(60, 100)), 0.5, 1.2)


def test_a_blow_passes_along_touching_balls():
    # In Newton's cradle the last ball leaves with the speed that the first came with.
    near("the last ball's share of the speed", cradle(0), 1, 0.1)


def test_a_mover_does_not_drag_a_small_part_through_a_wall():
    # The wall's face is at 5, so a cube of 0.5 stops at 4.75.
    near("where it ends", dragged_at_a_wall(0.5), 4.75, 0.2)


def test_a_light_box_bears_1000_times_its_mass():
    # The load's centre is well within the lower box, so the stack stands: 2 + 2.
    near("the heavy box's height", height_on_a_light_box(1000), 4, 0.2)


def test_a_chain_bears_10000_times_a_link():
    # The chain is 20 long and the weight's centre 2 below its end. A tenth more is allowed.
    near("the weight's lowest point", drop_on_a_chain(10000), 22, 2.2)


def test_a_gripped_cube_does_not_turn():
    # Friction could bear 127 times its weight, and to turn it must force the jaws open.
    near("the degrees turned", turn_in_a_gripper(100000), 0, 3)


def test_a_growing_pillar_lifts_a_crate():
    # Its top rises by 40 in a second, and the crate's centre ends 1 above that.
    near("the crate's height", on_a_rising_pillar(grow=True), 41, 0.2)


def test_a_loaded_scissor_lift_rises():
    # Its height is stages * length * sin(angle). The slider needs 650,000 and has 100,000,000.
    near("the deck's height over the exact one", scissor_lift(3, 400), 1, 0.05)


def test_a_heap_of_ragdolls_sleeps():
    # They have 30 s.
    same("the limbs awake", awake_in_a_heap("capsule", 10), 0)


def test_a_gyroscope_stays_level():
    # Gravity's torque is level and the socket has no friction, so the axle stays at 90 degrees.
    near("the axle's angle from upright after 5 s", tilt(gyroscope(300)), 90, 10)


def test_a_glancing_elastic_ball_rebounds():
    # It flies at 30 and meets the wall at 6 degrees; with a restitution of 1 it leaves at 6 degrees.
    near("the share of its speed toward the wall that comes back", rebound(3), 1, 0.1)


def test_a_very_slow_belt_keeps_carrying():
    # Friction holds the crate to the belt, so it goes as far as the belt: 0.03 studs a second.
    near("the share of the belt's travel", share_carried_by_a_belt(0.03), 1, 0.05)


def test_a_loaded_raft_still_hits_another():
    # The cargo is small and only rides along, so it must not use up the raft's contacts.
    cargo = [
        loose(f"C{i}", [1, 1, 1], [1.5 * (i % 10) - 7, 1.5, 1.5 * (i // 10) - 7], velocity=[10, 0, 0], friction=1)
        for i in range(100)
    ]
    rafts = [
        loose("A", [20, 1, 20], [0, 0.5, 0], velocity=[10, 0, 0], friction=1),
        loose("B", [20, 1, 20], [30, 0.5, 0]),
    ]
    run = Run([floor(friction=0, frictionCombine="min"), *rafts, *cargo], 180)
    within("the distance between their centres", run.last("B")["position"][0] - run.last("A")["position"][0], 19.8, 100)


def test_a_welded_block_at_rest_breaks_nothing():
    # A column of 10 bricks weighs 15,700, and each weld bears 100,000.
    cells = [(x, y, z) for x in range(12) for y in range(10) for z in range(12)]
    bricks = [loose("B%d_%d_%d" % c, [2, 2, 2], [2 * c[0], 2 * c[1] + 1, 2 * c[2]]) for c in cells]
    pairs = [
        (c, tuple(sub(c, step))) for c in cells for step in ([1, 0, 0], [0, 1, 0], [0, 0, 1]) if min(sub(c, step)) >= 0
    ]
    welds = [
        {**joint("Weld", "B%d_%d_%d" % a, "B%d_%d_%d" % b, breakForce=100000), "name": f"W{n}"}
        for n, (a, b) in enumerate(pairs)
    ]
    run = Run([floor(), *bricks, *welds], 120, every=120)
    same("the welds broken", sum(line.get("event") == "broke" for line in run.lines), 0)
