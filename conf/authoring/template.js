// How the game looks in a browser: see turnhost-web(7). Without this file it gets a plain layout.
// Pictures, sounds, fonts and further modules go in this folder too.

/** @param {any} kit */
export default ({ game, h, sound }) => {
  const element = h("div.scores");
  return {
    element,
    render() {
      const { goal, at_stake, players = [] } = game.state.view;
      element.replaceChildren(
        h("p.stake", {}, `At stake: ${at_stake ?? 0}`),
        ...players.map((/** @type {any} */ { name, score }) =>
          h("label", {}, `${name}: ${score}`, h("progress", { value: score, max: goal })),
        ),
      );
    },
    /** @param {any} event */
    async play(event) {
      if (event.type === "roll") sound("tap");
    },
  };
};
