/* Textbook UCT for Connect Four on seven columns, as an exec: bot of simulate:
 *   uct PLAYOUTS
 * A playout adds one node and plays on at random. Rewards are from 0 to 1. */
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define COLUMNS 7
#define ROWS 6
#define EXPLORATION 1.0

/* A column has seven bits, from the bottom up. */
typedef struct {
    uint64_t mover, other;
    int heights[COLUMNS];
    int free;
    bool is_lost; /* for the mover */
} board;

typedef struct {
    int children[COLUMNS];
    int visits;
    double total; /* for whoever has moved into it */
} node;

static void drop(board *b, int column)
{
    static const int steps[] = {1, ROWS, ROWS + 1, ROWS + 2};
    uint64_t discs = b->mover | UINT64_C(1) << (column * (ROWS + 1) + b->heights[column]++);

    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        uint64_t pairs = discs & discs >> steps[i];
        b->is_lost |= (pairs & pairs >> 2 * steps[i]) != 0;
    }
    b->mover = b->other;
    b->other = discs;
    b->free--;
}

static bool is_over(const board *b)
{
    return b->is_lost || b->free == 0;
}

/* The reward of whoever has just moved. */
static double play_out(board *b, GRand *chance)
{
    int began = b->free;

    while (!is_over(b)) {
        int column = g_rand_int_range(chance, 0, COLUMNS);
        if (b->heights[column] < ROWS)
            drop(b, column);
    }
    return !b->is_lost ? 0.5 : (began - b->free) % 2 == 0;
}

static int select_column(const GArray *tree, const node *n, const board *b, GRand *chance)
{
    double spread = EXPLORATION * sqrt(log(MAX(n->visits, 1)));
    double most = -1;
    int best = 0;

    for (int column = 0; column < COLUMNS; column++) {
        const node *child = &g_array_index(tree, node, n->children[column]);
        if (b->heights[column] == ROWS)
            continue;
        double value = n->children[column]
                           ? child->total / child->visits + spread / sqrt(child->visits)
                           : 1000 + g_rand_double(chance);
        best = value > most ? column : best;
        most = MAX(most, value);
    }
    return best;
}

static void add_playout(GArray *tree, board b, GRand *chance)
{
    int path[COLUMNS * ROWS + 1] = {0};
    int length = 1;

    for (bool is_new = false; !is_new && !is_over(&b);) {
        node *n = &g_array_index(tree, node, path[length - 1]);
        int column = select_column(tree, n, &b, chance);
        is_new = !n->children[column];
        path[length++] = n->children[column] = is_new ? (int)tree->len : n->children[column];
        g_array_set_size(tree, tree->len + is_new);
        drop(&b, column);
    }
    double reward = play_out(&b, chance);
    while (length-- > 0) {
        g_array_index(tree, node, path[length]).visits++;
        g_array_index(tree, node, path[length]).total += reward;
        reward = 1 - reward;
    }
}

static int choose(board b, int playouts, GRand *chance)
{
    g_autoptr(GArray) tree = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(node)), 1);
    int best = 0;
    int most = 0;

    while (playouts-- > 0)
        add_playout(tree, b, chance);
    for (int column = 0; column < COLUMNS; column++) {
        int child = g_array_index(tree, node, 0).children[column];
        int visits = child ? g_array_index(tree, node, child).visits : 0;
        best = visits > most ? column : best;
        most = MAX(most, visits);
    }
    return best;
}

static board read_board(const json_t *view)
{
    char own = *json_string_value(json_object_get(view, "you_are"));
    board b = {.free = COLUMNS * ROWS};

    for (int place = 0; place < COLUMNS * ROWS; place++) {
        const json_t *row =
            json_array_get(json_object_get(view, "board"), ROWS - 1 - place / COLUMNS);
        int column = place % COLUMNS;
        char disc = *json_string_value(json_array_get(row, column));
        if (disc) {
            *(disc == own ? &b.mover : &b.other) |= UINT64_C(1)
                                                    << (column * (ROWS + 1) + b.heights[column]++);
            b.free--;
        }
    }
    return b;
}

int main(int argc, char **argv)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int playouts = argc == 2 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 0;

    for (json_t *line; playouts && (line = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));
         json_decref(line)) {
        const char *type = json_string_value(json_object_get(line, "type"));
        if (g_str_equal(type, "start"))
            g_rand_set_seed(chance, (guint32)json_integer_value(json_object_get(line, "seed")));
        if (g_str_equal(type, "turn"))
            printf("{\"action\":{\"column\":%d}}\n",
                   1 + choose(read_board(json_object_get(line, "view")), playouts, chance));
        fflush(stdout);
    }
    return !playouts;
}
