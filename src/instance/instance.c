/* What an instance holds. */
#include "instance/internal.h"

th_game *th_instance_game(const th_instance *instance)
{
    th_owner_check(&instance->owner);
    return instance->game;
}

th_batch *th_instance_batch(const th_instance *instance)
{
    return instance->batch;
}

const th_record *th_instance_record(const th_instance *instance)
{
    th_owner_check(&instance->owner);
    return &instance->record;
}

th_append *th_instance_append(const th_instance *instance)
{
    return instance->append;
}

bool th_instance_has_changes(const th_instance *instance)
{
    return instance->changed || !th_append_is_empty(instance->append);
}
