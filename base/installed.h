/* Finds what comes with the program. */
#pragma once

/* The path of `name` in the build folder, or else in share/tumble where the program is installed; for free.
 * NULL if it is in neither. */
char *installed_find(const char *name);
