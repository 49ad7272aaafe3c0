#include "apps/cli/test_report.h"

#include "apps/cli/ctl_output.h"

#include <errno.h>

static void print_indented(const char *text, const char *indent) {
    char *copy = memory_copy_text(text), *rest;
    for (const char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        fputs(indent, stdout);
        put_line(stdout, line);
    }
    free(copy);
}

void test_report_print(const TestResult *result, bool verbose) {
    printf("%-4s %6.1f s  ", result->failure ? "FAIL" : "ok", result->game_seconds);
    put_line(stdout, result->failure ? result->place : result->name);
    if (result->failure || verbose) print_indented(result->output, "     | ");
    if (result->failure) print_indented(result->failure, "     ");
    fflush(stdout);
}

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static void write_xml(FILE *to, const char *text, bool in_attribute) {
    for (const unsigned char *c = (const unsigned char *)text; *c && !(in_attribute && *c == '\n'); c++) {
        if (strchr("<>&\"", *c))
            fprintf(to, "&#%d;", *c);
        else if (c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe)
            fputc('?', to), c += 2;
        else
            fputc(*c < ' ' && *c != '\n' && *c != '\t' ? '?' : *c, to);
    }
}

static void write_case(FILE *to, const TestResult *result) {
    fputs("    <testcase classname=\"tumble\" name=\"", to);
    write_xml(to, result->name, true);
    fputs("\" file=\"", to);
    write_xml(to, result->name, true);
    fprintf(to, "\" time=\"%.3f\">\n", result->seconds);
    if (result->failure) {
        fputs("      <failure message=\"", to);
        write_xml(to, result->failure, true);
        fputs("\">", to);
        write_xml(to, result->failure, false);
        fputs("</failure>\n", to);
    }
    if (result->output[0]) {
        fputs("      <system-out>", to);
        write_xml(to, result->output, false);
        fputs("</system-out>\n", to);
    }
    fputs("    </testcase>\n", to);
}

bool test_report_write_junit(const char *path, const TestResult *results, uint32_t count, Error *err) {
    FILE *to = fopen(path, "w");
    if (!to) return fail(err, "cannot write %s: %s", path, strerror(errno));
    uint32_t failures = 0;
    double seconds = 0;
    for (uint32_t i = 0; i < count; i++) failures += results[i].failure != NULL, seconds += results[i].seconds;
    fprintf(to,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"tumble\" tests=\"%u\" failures=\"%u\" errors=\"0\" time=\"%.3f\">\n",
            count, failures, seconds);
    for (uint32_t i = 0; i < count; i++) write_case(to, &results[i]);
    fputs("  </testsuite>\n</testsuites>\n", to);
    bool written = !ferror(to);
    return (fclose(to) == 0 && written) || fail(err, "cannot write %s: %s", path, strerror(errno));
}
