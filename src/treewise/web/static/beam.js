// The beam's analyses word by word, beside each word's surprisal.

import { bar, make, markCurrent, panel, percent } from "./dom.js";
import { actionsOf, brackets, build, phrasesIn } from "./partial.js";
import { makeStepper } from "./stepper.js";

export function showBeam(view, { tokens }) {
  const words = tokens.map((token) => token.text);
  const most = Math.max(1, ...tokens.map((token) => token.surprisal));
  const rows = tokens.map((token, k) => {
    const row = surprisalRow(token, most);
    row.onclick = () => stepper.go(k);
    return row;
  });
  const bars = make("ol.steps.surprisals", { id: "surprisals" }, rows);
  const analyses = make("ol.analyses", { id: "analyses" });

  const stepper = makeStepper(tokens.length - 1, (step) => {
    const { text, surprisal, entropy, unknown } = tokens[step];
    analyses.replaceChildren(...analysisRows(tokens[step].analyses, words));
    markCurrent(bars, step);
    return (
      `Token ${step + 1} of ${tokens.length}: “${text}”${unknown ? " (unknown)" : ""}, ` +
      `surprisal ${surprisal.toFixed(1)} bits, entropy ${entropy.toFixed(1)} bits`
    );
  });

  const key = (kind) => make("span.key", {}, make(`span.swatch.${kind}`), kind);
  const legend = make("p.note", {}, key("syntactic"), key("lexical"), "* unknown word");
  const guide = make(
    "p.note",
    {},
    make("span.label.open", {}, "(X"),
    " is still open. ",
    make("span.folded", {}, "Shaded"),
    " phrases are the same in every analysis. Arrows show places gained or lost since the last token.",
  );
  const columns = [panel("Surprisal in bits", legend, bars), panel("Analyses", guide, analyses)];
  view.append(stepper.element, make("div.search", {}, columns));
  return stepper;
}

function surprisalRow(token, most) {
  const { syntactic_surprisal: syntactic, lexical_surprisal: lexical } = token;
  return make(
    "li",
    { title: `${token.text}: syntactic ${syntactic.toFixed(1)}, lexical ${lexical.toFixed(1)}` },
    make("bdi.word", {}, token.text, token.unknown ? make("span.note", {}, "*") : []),
    bar(["syntactic", syntactic / most], ["lexical", lexical / most]),
    make("span.number", {}, token.surprisal.toFixed(1)),
  );
}

function analysisRows(analyses, words) {
  const trees = analyses.map((analysis) => build(actionsOf(analysis.partial_tree), words));
  const phrases = trees.map((tree) => new Set(phrasesIn(tree).map((p) => JSON.stringify(p))));
  const isShared = (phrase) => phrases.every((own) => own.has(JSON.stringify(phrase)));
  return analyses.map(({ probability, continues }, rank) => {
    const share = [make("span.number", {}, percent(probability)), bar(["share", probability])];
    const nodes = trees[rank].children.flatMap((node) => [brackets(node, isShared), " "]);
    const parts = [make("span", {}, share), move(continues, rank), make("p.brackets", {}, nodes)];
    return make("li", {}, parts);
  });
}

function move(before, now) {
  if (before === null || before === now) return make("span");
  const [kind, sign] = before > now ? ["rose", "↑"] : ["fell", "↓"];
  const title = `Continues the last token's analysis ${before + 1}`;
  return make(`span.note.${kind}`, { title }, sign, Math.abs(before - now));
}
