// The sentence's tree, drawn and in brackets, with the matches of any pattern.

import { make, panel } from "./dom.js";
import { addPicture } from "./picture.js";

export function showTree(view, { svg, tree, matches }) {
  if (matches) view.append(make("p.caption", { id: "match-count" }, count(matches.length)));
  addPicture(view, svg, "Syntax tree");
  if (matches?.length) view.append(panel("Matches", make("ol", { id: "matches" }, matches.map(row))));
  view.append(panel("Brackets", make("code", {}, tree)));
}

const count = (matches) => (matches === 1 ? "1 match" : `${matches || "No"} matches`);

function row({ label, text }) {
  return make("li", {}, make("span.label", {}, label), " ", make("bdi.word", {}, text));
}
