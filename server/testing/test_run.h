/* Runs one test: a Script in a world of its own, with the global `test`. Several may run side by side. */
#pragma once

#include "script/sandbox/api.h"
#include "server/sim/sim.h"

enum { TEST_LONGEST_SECONDS = 24 * 60 * 60 };

typedef struct TestDef {
    SimDef sim;
    const char *file; /* within the project */
    double timeout;   /* seconds of the game */
    uint64_t clock_ms;
} TestDef;

/* Its texts are valid UTF-8, and name the places that source maps give. */
typedef struct TestResult {
    char *name;
    char *failure;       /* NULL if it passed */
    char *place;         /* "file:line" in the test, or else its name */
    char *output;        /* the last of what scripts printed */
    double game_seconds; /* that it ran for, and those that it took */
    double seconds;
} TestResult;

TestResult test_run(const TestDef *def);
void test_result_free(TestResult *result);

/* For the reference and the stubs. */
extern const ApiType test_api, test_client_api;
