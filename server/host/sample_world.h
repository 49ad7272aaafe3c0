/* The sample game that is installed with the programs. It is found from where they are, so any prefix may be moved. */
#pragma once

/* Its world file's path, to be freed; NULL if this program is not an installed one. */
char *sample_world_find(void);
