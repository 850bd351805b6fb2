/* Noticing when jansson goes without memory. It then drops parts of what it reads or builds. */
#pragma once

#include <stdbool.h>

void json_watch_memory(void);

/* Whether that has happened since. */
bool json_starved(void);
