/* The files of templates/, which the build puts into the program. */
#pragma once

typedef struct Template {
    const char *name, *text;
} Template;

/* It ends with a NULL name. */
extern const Template templates[];
