// The sentence's tree, drawn and in brackets.

import { make, panel } from "./dom.js";
import { picture } from "./picture.js";

export function showTree(view, { svg, tree }) {
  view.append(picture(svg, "Syntax tree"), panel("Brackets", make("code", {}, tree)));
}
