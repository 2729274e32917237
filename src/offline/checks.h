/* The checks of a verification, for the files of this folder. Each is false after a fault. */
#pragma once

#include "base/random.h"
#include "offline/simulate.h"

typedef struct th_verifier {
    th_simulation *simulation;
    th_random chance;
} th_verifier;

bool th_verify_fail(th_verifier *v, const th_game *game, const char *format, ...) TH_PRINTF(3, 4);

/* Whether the rules have not failed, in an input or in a question. */
bool th_verify_sound(th_verifier *v, th_game *game);

/* The game as it is after a save, through text, and a load; or NULL. */
th_game *th_verify_reload(th_verifier *v, const th_game *game, const json_t *saved);

/* Holds a game and its reloaded twin to the same save and the same views. */
bool th_verify_twin(th_verifier *v, th_game *game, th_game *twin, const json_t *saved);

/* Draws what a seat is shown. */
bool th_verify_view(th_verifier *v, th_game *game, int seat);

/* Applies an action that was offered. */
bool th_verify_action(th_verifier *v, th_game *game, int seat, const json_t *action,
                      uint64_t *digest);

/* Tries so many of the seat's offers, each from the same position. */
bool th_verify_offers(th_verifier *v, th_game *game, int seat, size_t most);

/* Deals afresh for the seat, and searches a little, if the rules allow that. */
bool th_verify_search(th_verifier *v, th_game *game, int seat);

/* Applies an input, whose digest may be wanted. False if it is refused. */
bool th_verify_apply(th_game *game, th_input input, uint64_t *digest, th_error *error);

/* Where the rules resample, that must change nothing that a seat is shown, awaited or not. */
bool th_verify_secrets(th_verifier *v, const th_game *game);
