// A tree that the server drew.

import { make } from "./dom.js";

const MARGIN = 24; // pixels between the picture and the foot of the window

let file = null; // the address of the picture now shown

/** Add an SVG to a view. It shrinks with the window while it stays legible, and then scrolls. */
export function addPicture(view, svg, name) {
  const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const frame = make("div.picture", { tabindex: 0, role: "group", "aria-label": name }, drawing);
  const { width, height } = drawing.viewBox.baseVal;
  frame.style.setProperty("--full", `${width}px`);
  frame.style.setProperty("--shape", width / height);

  const fit = make("button.link", { "aria-pressed": false }, "Fit to window");
  fit.onclick = () => {
    fit.setAttribute("aria-pressed", frame.classList.toggle("fitted"));
    fitPicture();
  };
  if (file) URL.revokeObjectURL(file);
  file = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  const save = make("a.link", { href: file, download: "tree.svg" }, "Save as SVG");
  view.append(make("figure", {}, make("figcaption.note", {}, fit, save), frame));
}

/** Give the picture, if there is one, the rest of the window, and bring its words into view. */
export function fitPicture() {
  const frame = document.querySelector(".picture");
  if (!frame) return;
  const box = frame.getBoundingClientRect();
  const room = `${document.documentElement.clientHeight - Math.round(box.top + scrollY) - MARGIN}px`;
  // A phone reports a new size whenever its address bar slides, which must not move the picture.
  const fitting = [room, box.width, frame.className].join();
  if (frame.dataset.fitting === fitting) return;
  frame.dataset.fitting = fitting;
  frame.style.setProperty("--left", room);
  frame.scrollTop = frame.scrollHeight; // the words are the last row
  const match = frame.querySelector(".match")?.getBoundingClientRect();
  if (match) frame.scrollLeft += match.x + match.width / 2 - (box.x + box.width / 2);
}
