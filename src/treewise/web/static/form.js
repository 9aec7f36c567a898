// The controls above the result, as a picture of the page's state.

import { addressOf, DEFAULTS } from "./address.js";
import { make } from "./dom.js";

const byId = (id) => document.getElementById(id);

export const form = byId("question");
export const tabs = document.querySelectorAll("nav button");
export const boxes = { text: byId("sentence"), other: byId("other"), pattern: byId("pattern") };
const menus = { model: byId("model"), transitions: byId("transitions"), width: byId("width") };
const ownTokens = byId("own-tokens");
const fields = Object.entries({ ...boxes, ...menus });

/** The controls whose change takes effect at once. */
export const options = [...Object.values(menus), ownTokens];

export function readForm() {
  const values = fields.map(([key, field]) => [key, field.value.replaceAll("\n", " ")]);
  return { ...Object.fromEntries(values), input: ownTokens.checked ? "tokens" : "lines" };
}

export function fillForm(state) {
  for (const [key, menu] of Object.entries(menus)) offer(menu, state[key]);
  for (const [key, field] of fields) if (field.value !== state[key]) field.value = state[key];
  ownTokens.checked = state.input === "tokens";
  for (const tab of tabs) tab.setAttribute("aria-pressed", tab.dataset.view === state.view);
  for (const control of form.querySelectorAll("[data-views]")) {
    control.hidden = !control.dataset.views.split(" ").includes(state.view);
  }
  fitBoxes();
}

/** Make each box as tall as its text, so that the end of a long sentence is never hidden. */
export function fitBoxes() {
  for (const box of Object.values(boxes)) {
    box.style.height = "";
    if (!box.hidden) box.style.height = `${box.scrollHeight + box.offsetHeight - box.clientHeight}px`;
  }
}

/** An address may hold a value that a menu lacks. The menu shows it for as long as it is chosen. */
function offer(menu, value) {
  menu.querySelector(".extra")?.remove();
  if (![...menu.options].some((option) => option.value === value)) {
    menu.append(make("option.extra", { value }, value));
  }
}

export function listModels(names) {
  menus.model.replaceChildren(...names.map((name) => make("option", { value: name }, name)));
}

export function listExamples(examples) {
  const links = Object.entries(examples).map(([label, { state }]) =>
    make("a.link", { href: addressOf({ ...DEFAULTS, ...state }) }, label),
  );
  byId("examples").append("Try", ...links);
}
