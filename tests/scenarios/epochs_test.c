// Which of two entities with one id has authority does not depend on the clocks of their workers.
#include "tests/sim/fleet/walkers.h"

START_TEST(a_successor_with_an_earlier_clock_keeps_all_that_it_spawns) {
    wrong_clock_t wrong = (wrong_clock_t)(_i % WRONG_CLOCKS);
    size_t how =
        (size_t)_i / WRONG_CLOCKS % 3; // under the same name, another, or another while the old one hangs
    stage_walkers(1);
    spawn(W, 8, 0, 5);
    spawn(W, 9, 0, 6);
    run_for(0.5);
    destroy(W, 9);
    run_ticks(2);
    sim_worker_t *successor = how ? add_walker("0", 0, 0) : W;
    W->paused = how == 2;
    if (how == 1)
        kill_worker(W);
    start_with_clock(successor, wrong, _i < 3 * WRONG_CLOCKS ? -10 : -HOUR_S);
    spawn(successor, 1, true_x(), 0);
    spawn(successor, 8, 1, 5);
    spawn(successor, 9, 1, 6);
    // The worker commits before it has a link.
    wiring(successor, G)->stalled = true;
    run_ticks(2);
    wiring(successor, G)->stalled = false;
    run_for(0.5);
    ck_assert(sees_at(C, 8, 1, 5) && sees_at(C, 9, 1, 6));
    ck_assert_uint_eq(count_news(successor, AMBIT_WORKER_ENTITY_DEPARTED), 0);
    ck_assert_uint_eq(gateway_counters(G->core)->refusals[REFUSED_entity_epoch], how == 2 ? 2 : 0);
}

START_TEST(a_successor_that_first_meets_a_new_gateway_keeps_all_that_it_spawns) {
    sim_gateway_t *fresh = add_gateway();
    kill_gateway(fresh);
    stage_walkers(1);
    spawn(W, 9, 0, 6);
    run_for(0.5);
    destroy(W, 9);
    run_ticks(2);
    start_with_clock(W, OF_THE_MACHINE, -HOUR_S);
    restart_gateway(fresh);
    wiring(W, G)->stalled = true;
    spawn(W, 9, 1, 6);
    run_for(1);
    ck_assert_uint_eq(worker_status(W).linked, 1);
    wiring(W, G)->stalled = false;
    run_for(0.5);
    ck_assert(sees_at(C, 9, 1, 6));
}

START_TEST(a_worker_that_was_cut_off_while_the_epochs_leapt_keeps_what_it_spawned_meanwhile) {
    stage_walkers(2);
    sim_worker_t *fast = fleet.workers.items[1];
    wiring(W, G)->stalled = true;
    run_for(_i ? 6 : 1); // until the link is given up, or not
    start_with_clock(fast, OF_THE_MACHINE, HOUR_S);
    spawn(fast, 9, 0, 5);
    RUN_UNTIL(sees(C, 9));
    destroy(fast, 9);
    run_for(0.5);
    spawn(W, 9, 7, 7);
    run_for(0.5);
    wiring(W, G)->stalled = false;
    run_for(4);
    ck_assert(sees_at(C, 9, 7, 7) && ambit_worker_holds(W->api, 9));
}

START_TEST(an_id_of_a_fast_worker_can_be_used_again_at_once) {
    stage_walkers(2);
    sim_worker_t *taker = fleet.workers.items[1], *fast = add_walker("fast", 0, 0);
    start_with_clock(fast, (wrong_clock_t)(_i % 2), HOUR_S);
    spawn(fast, 9, 0, 5);
    RUN_UNTIL(sees(C, 9));
    if (_i / 2) {
        MUST(ambit_worker_hand_over(fast->api, 9, "b", NULL, 0));
        RUN_UNTIL(ambit_worker_holds(taker->api, 9));
        run_ticks(2);
    }
    if (_i / 2 < 2)
        destroy(_i / 2 ? taker : fast, 9);
    run_ticks(1);
    spawn(W, 9, 7, 7);
    emit_from(W, 9, 5);
    run_for(0.5);
    ck_assert(sees_at(C, 9, 7, 7) && ambit_worker_holds(W->api, 9) && !ambit_worker_holds(taker->api, 9));
    ck_assert_uint_eq(count_heard(C, AMBIT_CLIENT_EVENT), 1);
}

void add_tests(TCase *tests) {
    use_fleet(tests);
    tcase_add_loop_test(tests, a_successor_with_an_earlier_clock_keeps_all_that_it_spawns, 0,
                        6 * WRONG_CLOCKS);
    tcase_add_test(tests, a_successor_that_first_meets_a_new_gateway_keeps_all_that_it_spawns);
    tcase_add_loop_test(
        tests, a_worker_that_was_cut_off_while_the_epochs_leapt_keeps_what_it_spawned_meanwhile, 0, 2);
    tcase_add_loop_test(tests, an_id_of_a_fast_worker_can_be_used_again_at_once, 0, 6);
}
