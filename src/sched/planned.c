/* The changes of speed that wait for the end of a round. */
#include "sched/internal.h"

static int by_actor(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

GArray *th_planned_of(const th_sched *sched, th_actor actor)
{
    return sched->planned ? g_tree_lookup(sched->planned, GINT_TO_POINTER(actor)) : NULL;
}

void th_planned_add(th_sched *sched, th_actor actor, th_planned change)
{
    GArray *list = th_planned_of(sched, actor);
    guint at = 0;

    if (!sched->planned)
        sched->planned = g_tree_new_full(by_actor, NULL, NULL, (GDestroyNotify)g_array_unref);
    if (!list) {
        list = g_array_new(FALSE, FALSE, sizeof(th_planned));
        g_tree_insert(sched->planned, GINT_TO_POINTER(actor), list);
    }
    while (at < list->len && g_array_index(list, th_planned, at).round < change.round)
        at++;
    if (at < list->len && g_array_index(list, th_planned, at).round == change.round)
        g_array_remove_index(list, at);
    g_array_insert_val(list, at, change);
}

int th_planned_take(th_sched *sched, const th_member *member, int64_t round)
{
    GArray *list = th_planned_of(sched, member->actor);
    int speed = member->node.speed;
    guint count = 0;

    if (!list)
        return speed;
    while (count < list->len && g_array_index(list, th_planned, count).round <= round)
        speed = g_array_index(list, th_planned, count++).speed;
    if (count < list->len)
        g_array_remove_range(list, 0, count);
    else
        g_tree_remove(sched->planned, GINT_TO_POINTER(member->actor));
    if (g_tree_nnodes(sched->planned) == 0)
        g_clear_pointer(&sched->planned, g_tree_unref);
    return speed;
}

static gboolean list_actor(void *actor, void *list G_GNUC_UNUSED, void *actors)
{
    g_ptr_array_add(actors, actor);
    return FALSE;
}

/* In the order of the actors' numbers, since each change may round every meter. */
void th_planned_apply(th_sched *sched, int64_t round)
{
    g_autoptr(GPtrArray) actors = g_ptr_array_new();

    g_tree_foreach(sched->planned, list_actor, actors);
    for (guint i = 0; i < actors->len; i++) {
        th_member *member = th_sched_find(sched, GPOINTER_TO_INT(actors->pdata[i]));
        int speed = th_planned_take(sched, member, round);
        if (speed != member->node.speed) {
            th_sched_rewind(sched);
            th_sched_set_speed(sched, member, speed);
        }
    }
}

static gboolean copy_list(void *actor, void *list, void *copy)
{
    for (guint i = 0; i < ((GArray *)list)->len; i++)
        th_planned_add(copy, GPOINTER_TO_INT(actor), g_array_index((GArray *)list, th_planned, i));
    return FALSE;
}

void th_planned_copy(th_sched *copy, const th_sched *sched)
{
    if (sched->planned)
        g_tree_foreach(sched->planned, copy_list, copy);
}
