/* What all files of JSON that users keep have in common. */
#include "base/stored.h"

#include "base/error.h"
#include "base/input.h"
#include <errno.h>
#include <math.h>
#include <string.h>

lineal_status json_parse(const char *text, const char *name, json_t **value, lineal_error *error) {
    json_error_t fault;
    errno = 0;
    *value = json_loads(skip_byte_order_mark(text), JSON_REJECT_DUPLICATES, &fault);
    if (!*value && errno == ENOMEM)
        return OUT_OF_MEMORY(error);
    return *value
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_DATA, "%s:%d: not JSON: %s", name, fault.line, fault.text);
}

lineal_status json_read(const char *path, json_t **value, lineal_error *error) {
    char *text;
    *value = NULL;
    TRY(input_read_text(path, &text, error));
    const lineal_status status = json_parse(text, input_name(path), value, error);
    free(text);
    return status;
}

lineal_status stored_check(const json_t *object, const char *kind, int newest, const char *maker,
                           lineal_error *error) {
    const char *format = json_string_value(json_object_get(object, "format"));
    json_int_t version = json_integer_value(json_object_get(object, "version"));
    if (!format || strncmp(format, "lineal-", 7) != 0 || strcmp(format + 7, kind) != 0 ||
        version < 1)
        return FAIL(error, LINEAL_BAD_DATA, "it is not a %s; '%s' writes one", kind, maker);
    if (version > newest)
        return FAIL(error, LINEAL_BAD_DATA,
                    "it has version %" JSON_INTEGER_FORMAT ", which needs a later Lineal", version);
    return LINEAL_OK;
}

json_t *json_finite(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

double json_number_or(const json_t *object, const char *key, double otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}
