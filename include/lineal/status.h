/* How calls fail, and which release this is. */
#ifndef LINEAL_STATUS_H
#define LINEAL_STATUS_H

#ifdef __cplusplus
#define LINEAL_API extern "C" __attribute__((visibility("default")))
#else
#define LINEAL_API __attribute__((visibility("default")))
#endif

typedef enum lineal_status {
    LINEAL_OK = 0,
    LINEAL_BAD_SETTING, /* a setting or argument is unknown, out of range or contradicts another */
    LINEAL_BAD_DATA,    /* a table or a program is malformed */
    LINEAL_SYSTEM,      /* the machine refused: a file, a thread, an instruction set */
    LINEAL_NO_MEMORY,
    LINEAL_INTERRUPTED
} lineal_status;

/* Filled in by a call that fails. Every `error` argument may be NULL. */
typedef struct lineal_error {
    lineal_status status;
    char message[1020]; /* one line that names the cause, with file and line where there is one */
} lineal_error;

/* The release, as "major.minor.patch". */
LINEAL_API const char *lineal_version(void);

#endif
