// The sentiment of the sentence, and of each phrase in it.

import { bar, make, panel, percent } from "./dom.js";
import { addPicture } from "./picture.js";

export function showSentiment(view, { svg, names, phrases, opinions, why_no_opinions: obstacle }) {
  const [whole] = phrases;
  const headings = ["Phrase", "Class", ...names].map((name) => make("th", { scope: "col" }, name));
  const table = make(
    "table",
    { id: "phrases" },
    make("thead", {}, make("tr", {}, headings)),
    make("tbody", {}, phraseRows(phrases)),
  );
  table.style.setProperty("--classes", names.length);
  const share = percent(Math.max(...whole.probabilities));
  view.append(make("p.caption", {}, `The sentence: ${whole.name} (${share})`));
  view.append(panel("Opinions", opinionList(opinions, obstacle)));
  addPicture(view, svg, "Sentiment tree");
  view.append(panel("Every phrase", make("div.wide", { tabindex: 0 }, table)));
}

function opinionList(opinions, obstacle) {
  if (!opinions?.length) return make("p.note", {}, obstacle ?? "No praise or blame was found.");
  const items = opinions.map((own) =>
    make(
      "li",
      {},
      make(`span.polarity.${own.opinion_sentiment}`, {}, own.opinion_sentiment),
      make("span", {}, make("bdi.word.target", {}, own.target), ": ", make("bdi.word", {}, own.opinion)),
      make("span.number", {}, percent(own.opinion_probability)),
    ),
  );
  return make("ol", { id: "opinions" }, items);
}

/** Phrases come in pre-order, and each is indented beneath those that hold it. */
function phraseRows(phrases) {
  let ends = [];
  return phrases.map(({ text, start, end, name, probabilities }) => {
    ends = [...ends.filter((other) => other > start), end];
    const phrase = make("th.word", { scope: "row" }, make("bdi", {}, text));
    phrase.style.setProperty("--depth", ends.length - 1);
    const cells = probabilities.map((p) => make("td.number", {}, percent(p), bar(["share", p])));
    return make("tr", {}, phrase, make("td.class", {}, name), cells);
  });
}
