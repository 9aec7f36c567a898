// The beam's analyses word by word, beside each word's surprisal.

import { analysisRows, changeMark, guide, leavesOf, legend, surprisalBar, tokenText, unitsOf } from "./analyses.js";
import { make, markCurrent, panel } from "./dom.js";
import { makeStepper } from "./stepper.js";

export function showBeam(view, answer) {
  const [tokens, words, { transitions }] = [unitsOf(answer), leavesOf(answer), answer];
  const unit = answer.words ? "Word" : "Token";
  const most = Math.max(1, ...tokens.map((token) => token.surprisal));
  const rows = tokens.map((token, k) => {
    const row = surprisalRow(token, most);
    row.onclick = () => stepper.go(k);
    return row;
  });
  const bars = make("ol.steps.surprisals", { id: "surprisals" }, rows);
  const analyses = make("ol.analyses", { id: "analyses" });
  const count = make("p.note", { id: "count" });

  const stepper = makeStepper(tokens.length - 1, (step) => {
    const { text, surprisal, entropy, unknown } = tokens[step];
    const { analyses: leading, analysis_count: all } = tokens[step];
    analyses.replaceChildren(...analysisRows(leading, words));
    count.textContent = all > leading.length ? `The leading ${leading.length} of ${all}.` : "";
    markCurrent(bars, step);
    return (
      `${unit} ${step + 1} of ${tokens.length}: “${text}”${unknown ? " (unknown)" : ""}, ` +
      `surprisal ${surprisal.toFixed(1)} bits` +
      (transitions ? `, entropy ${entropy.toFixed(1)} bits` : "")
    );
  });

  const columns = [
    panel("Surprisal in bits", bars, legend(transitions)),
    panel("Analyses", analyses, count, guide(transitions)),
  ];
  view.append(stepper.element, make("div.search", {}, columns));
  return stepper;
}

function surprisalRow(token, most) {
  const { text, syntactic_surprisal: syntactic, lexical_surprisal: lexical } = token;
  const parts =
    lexical === undefined ? "" : `: syntactic ${syntactic.toFixed(1)}, lexical ${lexical.toFixed(1)}`;
  return make(
    "li",
    { title: text + parts },
    tokenText(token),
    changeMark(token),
    surprisalBar(token, most),
    make("span.number", {}, token.surprisal.toFixed(1)),
  );
}
