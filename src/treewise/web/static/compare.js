// Two sentences side by side, word by word.

import { align } from "./align.js";
import { analysisRows, changeMark, guide, leavesOf, legend, surprisalBar, tokenText, unitsOf } from "./analyses.js";
import { make, markCurrent, panel } from "./dom.js";
import { makeStepper } from "./stepper.js";

const MOST_ANALYSES = 3;

export function showComparison(view, first, second) {
  const sides = [first, second].map(unitsOf);
  const leaves = [first, second].map(leavesOf);
  const words = sides.map((tokens) => tokens.map((token) => token.text));
  const pairs = align(...words).map((places) => places.map((k, side) => sides[side][k]));
  const most = Math.max(1, ...sides.flat().map((token) => token.surprisal));
  const rows = pairs.map((pair, k) => {
    const row = make("li", {}, pair.map((token) => tokenCell(token, most)), difference(...pair));
    row.onclick = () => stepper.go(k);
    return row;
  });
  const list = make("ol.steps.pairs", { id: "pairs" }, rows);
  const lists = sides.map(() => make("ol.analyses"));
  let isOpen = false; // the page follows the steps, but opens at its top

  const stepper = makeStepper(pairs.length - 1, (step) => {
    pairs[step].forEach((token, side) => {
      const leading = token?.analyses.slice(0, MOST_ANALYSES) ?? [];
      lists[side].replaceChildren(...analysisRows(leading, leaves[side]));
    });
    markCurrent(list, step);
    if (isOpen) rows[step].scrollIntoView({ block: "nearest" });
    isOpen = true;
    return `Row ${step + 1} of ${pairs.length}: ${pairs[step].map(describe).join("; ")}`;
  });

  const headings = ["First", "Second", "1st − 2nd"].map((name) => make("span", {}, name));
  const totals = sides.map((tokens) => ({
    surprisal: tokens.reduce((sum, token) => sum + token.surprisal, 0),
  }));
  const totalCells = totals.map(({ surprisal }) => make("span.total", {}, "Total", bits(surprisal)));
  const table = panel(
    "Surprisal in bits",
    make("div.pair.note", {}, headings),
    list,
    make("div.pair.note", { id: "totals" }, totalCells, difference(...totals)),
    legend(first.transitions),
  );
  const analyses = [panel("Analyses of the first", lists[0]), panel("Analyses of the second", lists[1])];
  const beside = make("div.stacked", {}, first.transitions ? analyses : [], guide(first.transitions));
  view.append(stepper.element, make("div.comparison", {}, table, beside));
  return stepper;
}

const bits = (surprisal) => make("span.number", {}, surprisal.toFixed(1));

function tokenCell(token, most) {
  if (!token) return make("span.token");
  const parts = [tokenText(token), changeMark(token), surprisalBar(token, most), bits(token.surprisal)];
  return make("span.token", { title: token.text }, parts);
}

function difference(first, second) {
  if (!first || !second) return make("span.number.difference");
  const by = first.surprisal - second.surprisal;
  const size = Math.abs(by).toFixed(1);
  return make("span.number.difference", {}, size === "0.0" ? "" : by > 0 ? "+" : "−", size);
}

function describe(token) {
  return token ? `“${token.text}”, ${token.surprisal.toFixed(1)} bits` : "no word";
}
