// A token's leading analyses, and the marks that the Beam and Compare views share.

import { bar, make, percent } from "./dom.js";
import { actionsOf, brackets, build, phrasesIn } from "./partial.js";

/** Return what gets a row: displayed words if the model has a transformer, and otherwise tokens. */
export const unitsOf = ({ words, tokens }) => words ?? tokens;

/** Return the leaves of an answer's analyses. */
export const leavesOf = ({ tokens }) => tokens.map((token) => token.text);

/** Return a list item for each analysis. Phrases that they all have are folded. */
export function analysisRows(analyses, words) {
  const trees = analyses.map((analysis) => build(actionsOf(analysis.partial_tree), words));
  const phrases = trees.map((tree) => new Set(phrasesIn(tree).map((p) => JSON.stringify(p))));
  const isShared = (phrase) => phrases.every((own) => own.has(JSON.stringify(phrase)));
  return analyses.map(({ probability, continues }, rank) => {
    const share = [make("span.number", {}, percent(probability)), bar(["share", probability])];
    const nodes = trees[rank].children.flatMap((node) => [brackets(node, isShared), " "]);
    const isBranch = analyses.findIndex((other) => other.continues === continues) < rank;
    const arrow = move(isBranch ? null : continues, rank);
    const parts = [make("span", {}, share), arrow, make("p.brackets", {}, nodes)];
    return make("li", {}, parts);
  });
}

function move(before, now) {
  if (before === null || before === now) return make("span");
  const [kind, sign] = before > now ? ["rose", "↑"] : ["fell", "↓"];
  const title = `Continues the previous row's analysis ${before + 1}`;
  return make(`span.note.${kind}`, { title }, sign, Math.abs(before - now));
}

export function tokenText({ text, unknown }) {
  return make("bdi.word", {}, text, unknown ? make("span.note", {}, "*") : []);
}

export function changeMark({ leader_changed: changed }) {
  const title = "The leading analysis changes here";
  if (!changed) return make("span");
  return make("span.changed", { title, role: "img", "aria-label": title }, "◆");
}

/** Return a token's surprisal as a bar, of which `most` bits would fill the track. */
export function surprisalBar(token, most) {
  const syntactic = token.syntactic_surprisal ?? 0; // an hf: model has none
  return bar(["syntactic", syntactic / most], ["lexical", (token.surprisal - syntactic) / most]);
}

export function legend(hasTrees) {
  const key = (...parts) => make("span.key", {}, ...parts);
  const colours = ["syntactic", "lexical"].map((kind) => key(make(`span.swatch.${kind}`), kind));
  const change = key(make("span.diamond", {}, "◆"), " new leading analysis");
  return make("p.note.legend", {}, hasTrees ? [...colours, change] : [], key("* unknown word"));
}

/** Return how to read the analyses of a model with these transitions, or why it has none. */
export function guide(transitions) {
  if (!transitions) return make("p.note", {}, "This model builds no trees, so it has no analyses.");
  return make(
    "p.note.guide",
    {},
    make("span.label.open", {}, "(X"),
    " marks a phrase that is still open. ",
    make("span.folded", {}, "Shaded"),
    " phrases are the same in every analysis shown. An arrow shows how far an analysis has " +
      "risen or fallen in rank since the previous word. If several extend the same analysis, " +
      "only the likeliest has an arrow. " +
      `The beam follows the model's own transitions, which are ${transitions}.`,
    transitions === "in-order" ? " A phrase appears only once its first child is complete." : [],
  );
}
