/* The model that a command line names. */
#include "cli/model.h"

#include "base/error.h"
#include "cli/warnings.h"

void warn_if_irregular(const lineal_front *front, size_t candidate) {
    if (front->candidates[candidate]->train.rows && !front->candidates[candidate]->regular)
        warn("this formula may have a pole or overflow between the training rows");
}

lineal_status model_load(const Invocation *invocation, const char *path, lineal_model **model,
                         lineal_error *error) {
    size_t pick = 0;
    *model = NULL;
    TRY(flag_count(invocation, FLAG_PICK, &pick, error));
    TRY(lineal_model_read(path, NULL, model, error));
    if (!pick)
        return LINEAL_OK;
    lineal_model *saved = *model;
    const lineal_status status = lineal_model_pick(saved, pick - 1, model, error);
    if (status)
        error_prefix(error, "--pick: ");
    else
        warn_if_irregular(lineal_model_front(saved), pick - 1);
    lineal_model_destroy(saved);
    return status;
}
