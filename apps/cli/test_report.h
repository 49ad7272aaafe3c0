/* What `tumble test` says of its results. */
#pragma once

#include "server/testing/test_run.h"

/* To standard output. What scripts printed is shown only for a failure, unless it is `verbose`. */
void test_report_print(const TestResult *result, bool verbose);
bool test_report_write_junit(const char *path, const TestResult *results, uint32_t count, Error *err);
