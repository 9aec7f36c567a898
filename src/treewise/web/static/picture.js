// A tree that the server drew.

import { make } from "./dom.js";

let file = null; // the address of the picture now shown

/** Return a frame for an SVG, which shrinks a little to fit and then scrolls. */
export function picture(svg, name) {
  const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const frame = make("div.picture", { tabindex: 0, role: "group", "aria-label": name }, drawing);
  frame.style.setProperty("--full", `${drawing.viewBox.baseVal.width}px`);

  const fit = make("button.link", { "aria-pressed": false }, "Fit to window");
  fit.onclick = () => fit.setAttribute("aria-pressed", frame.classList.toggle("fitted"));
  if (file) URL.revokeObjectURL(file);
  file = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const save = make("a.link", { href: file, download: "tree.svg" }, "Save as SVG");
  return make("figure", {}, frame, make("figcaption.note", {}, fit, save));
}
