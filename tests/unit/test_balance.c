/* Dividing the shards, against plain proportions. */
#include "cluster/balance.h"
#include "support.h"

#include <math.h>

START_TEST(every_free_shard_goes_to_a_node_that_is_short_of_its_proportion)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(_i);
    g_autoptr(GArray) nodes = th_nodes_new();
    int count = g_rand_int_range(chance, 1, 12);
    th_shard shards[TH_SHARDS];
    int64_t heirs[TH_SHARDS];
    double total = 0;

    for (int epoch = 1; epoch <= count; epoch++) {
        th_node node = {epoch, .expires_ms = 5000,
                        .weight = g_rand_int_range(chance, epoch == 1, 4)};
        total += node.weight;
        g_array_append_val(nodes, node);
    }
    for (int i = 0; i < TH_SHARDS; i++)
        shards[i] = (th_shard){g_rand_boolean(chance) ? 0 : g_rand_int_range(chance, 1, count + 1)};
    th_balance(nodes, shards, 0, heirs);
    for (int i = 0; i < TH_SHARDS; i++) {
        ck_assert_int_eq(heirs[i] != 0, shards[i].node == 0);
        if (heirs[i])
            ck_assert_int_le(++th_nodes_find(nodes, heirs[i])->held,
                             th_nodes_find(nodes, heirs[i])->due);
    }
    for (guint i = 0; i < nodes->len; i++)
        ck_assert(
            fabs(th_node_at(nodes, i)->due - TH_SHARDS * th_node_at(nodes, i)->weight / total) < 1);
}
END_TEST

START_TEST(without_any_link_the_oldest_that_is_alive_takes_all)
{
    g_autoptr(GArray) nodes = th_nodes_new();
    th_shard shards[TH_SHARDS] = {{0}};
    int64_t heirs[TH_SHARDS];

    for (int epoch = 1; epoch <= 3; epoch++)
        g_array_append_vals(nodes,
                            &(th_node){epoch, .renewed_ms = epoch > 1 ? 3000 : 0,
                                       .expires_ms = epoch > 1 ? 8000 : 5000, .weight = 1,
                                       .is_unlinked = true},
                            1);
    th_balance(nodes, shards, 3000, heirs);
    for (int i = 0; i < TH_SHARDS; i++)
        ck_assert_int_eq(heirs[i], 2);
}
END_TEST

void add_balance_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_free_shard_goes_to_a_node_that_is_short_of_its_proportion, 0,
                        30);
    tcase_add_test(tests, without_any_link_the_oldest_that_is_alive_takes_all);
}
