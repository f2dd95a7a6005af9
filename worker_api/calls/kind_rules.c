// Stating rules by kind. They are part of a world's declaration.
#include "base/struct_size.h"
#include "worker_api/calls/worker.h"

void ambit_kind_rules_init(ambit_kind_rules_t *rules, uint32_t size) {
    amb_init_struct(rules, size, &AMB_NO_KIND_RULES, sizeof AMB_NO_KIND_RULES);
}

int ambit_worker_set_kind_rules(ambit_worker_t *worker, const char *world, const uint16_t *kinds,
                                size_t count, const ambit_kind_rules_t *rules) {
    char reason[AMB_MAX_LOG_BYTES];
    int error = amb_check_size(AMB_STRUCT(ambit_kind_rules_t, rules), reason, sizeof reason);
    if (error)
        return amb_report_error(&worker->report, error, "%s", reason);
    if (count && !kinds)
        return amb_report_error(&worker->report, AMBIT_EINVAL, "kinds is NULL");
    amb_declaration_t *declaration =
        world ? amb_worlds_declaration(&worker->worlds, world) : worker->worlds.declarations.items[0];
    if (!declaration || (world && strcmp(declaration->name, world) != 0))
        return amb_report_error(&worker->report, AMBIT_ENOTFOUND,
                                "rules by kind are for a name as it was declared, and \"%.80s\" is none",
                                world);
    error = amb_kind_table_set(&declaration->kinds, kinds, count, rules, reason, sizeof reason);
    if (error)
        return amb_report_error(&worker->report, error, "rules by kind: %s", reason);
    worker->declarations_dirty = true;
    return 0;
}
