// From the page's state to its requests, and from their answers to a view.

import { showActions } from "./actions.js";
import { DEFAULTS, pushAddress, readAddress, replaceAddress } from "./address.js";
import { showBeam } from "./beam.js";
import { showComparison } from "./compare.js";
import { make } from "./dom.js";
import { watchDownloads } from "./downloads.js";
import { boxes, fillForm, fitBoxes, form, listExamples, listModels, options, readForm, tabs } from "./form.js";
import { fitPicture } from "./picture.js";
import { ask, fetchJson } from "./requests.js";
import { showSentiment } from "./sentiment.js";
import { showTree } from "./tree.js";

/** `show` takes the element to fill and an answer for each sentence. It may return a stepper. */
const VIEWS = {
  tree: { route: "parse", show: showTree },
  actions: { route: "parse", show: showActions },
  beam: { route: "surprisal", show: showBeam },
  compare: { route: "surprisal", show: showComparison },
  sentiment: { route: "sentiment", show: showSentiment },
};
const ORDINALS = ["First", "Second"];
const MOST_ANALYSES = 10;

const [status, view] = ["status", "view"].map((id) => document.getElementById(id));

let defaultModel = "";
let examples = {};
let state = DEFAULTS;
let shown = {}; // the form's values, as they were when the result was asked for
let steps = {}; // the step reached in each view of these sentences
let stepper = null;
let renderings = 0;

const isEdited = (keys) => keys.some((key) => readForm()[key] !== shown[key]);
const isFaded = () => isEdited(Object.keys(boxes));
const isTyping = () => Object.values(boxes).includes(document.activeElement);

/** Show what the form now holds. */
function submit(chosen = state.view) {
  if (isEdited(["text", "other", "model", "input"])) steps = {};
  const next = { ...readForm(), view: chosen, step: steps[chosen] ?? 0 };
  const isUnusedCopy = !state.other && next.other === state.text;
  if (isUnusedCopy && chosen !== "compare") next.other = "";
  pushAddress(next);
  render(next);
}

function followAddress() {
  const next = readAddress();
  steps = {};
  render({ ...next, model: next.model || defaultModel });
}

async function render(next) {
  const own = ++renderings;
  [state, stepper] = [next, null];
  const startsCopy = state.view === "compare" && state.text.trim() && !state.other.trim();
  fillForm(startsCopy ? { ...state, other: state.text } : state);
  shown = readForm();
  view.replaceChildren();
  markEdits();
  document.title = [state.text, "treewise explorer"].filter(Boolean).join(" – ");

  const { route, show } = VIEWS[state.view];
  const texts = state.view === "compare" ? [state.text, state.other] : [state.text];
  const isComplete = texts.every((text) => text.trim());
  const pending = ask(route, isComplete ? texts.map((text) => question(route, text)) : []);
  if (startsCopy) {
    boxes.other.focus();
    boxes.other.setSelectionRange(state.text.length, state.text.length);
    return say("", "Change the second sentence and press Enter.");
  }
  if (!isComplete) {
    return say("", `Type ${texts.length > 1 ? "two sentences" : "a sentence"} and press Enter.`);
  }
  say("working", "Working…");
  let outcomes = null;
  watchDownloads(route, state.model, () => own === renderings && !outcomes, say);
  outcomes = await Promise.allSettled(pending);
  if (own !== renderings) return;

  const about = (k, message) => (texts.length > 1 ? `${ORDINALS[k]} sentence: ${message}` : message);
  const errors = outcomes.map(({ reason }) => reason?.message);
  const failed = errors.findIndex((error) => error !== undefined);
  if (failed >= 0) {
    const isCommon = errors.every((error) => error === errors[failed]);
    return say("error", isCommon ? errors[failed] : about(failed, errors[failed]));
  }
  const answers = outcomes.map(({ value }) => value);
  const warnings = answers.flatMap((answer, k) => answer.warnings.map((w) => about(k, w)));
  say(warnings.length ? "warning" : "", warnings.join("\n"));
  view.append(...promises());
  stepper = show(view, ...answers);
  fitPicture();
  if (stepper) startStepping();
}

function question(route, text) {
  const { model, input, transitions, width } = state;
  const pattern = state.view === "tree" ? state.pattern : "";
  if (route === "parse") return { text, model, input, transitions, pattern };
  if (route === "sentiment") return { text, model, input };
  return { text, model, input, action_beam: width ? Number(width) : null, top: MOST_ANALYSES };
}

/** Return a note of what to look for, if the page shows one of the examples. */
function promises() {
  const keys = ["model", "view", "text", "input", "width"];
  if (state.view === "compare") keys.push("other");
  return Object.values(examples)
    .filter((example) => keys.every((key) => state[key] === (example.state[key] ?? DEFAULTS[key])))
    .map(({ promise }) => make("p.note", { id: "promise" }, promise));
}

function startStepping() {
  steps[state.view] = stepper.go(state.step);
  stepper.onStep((step) => {
    steps[state.view] = step;
    replaceAddress((state = { ...state, step }));
  });
  // In a text box the arrow keys would move the caret. Leave it, unless typing has begun again.
  if (isTyping() && !isFaded()) view.focus({ preventScroll: true });
}

function say(kind, ...message) {
  status.className = kind;
  status.replaceChildren(...message);
  // A bad pattern's message has a caret, which must stand under the right character.
  status.classList.toggle("aligned", /\n +\^$/m.test(status.textContent));
  view.setAttribute("aria-busy", kind === "working" || kind === "downloading");
}

/** Fade a result whose question has been edited since. It cannot then be used or saved. */
function markEdits() {
  view.inert = document.body.classList.toggle("edited", isFaded());
}

function listen() {
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  form.oninput = () => {
    markEdits();
    fitBoxes();
  };
  // Enter submits, unless it only ends the composing of Chinese characters.
  form.addEventListener("beforeinput", (event) => {
    if (!["insertLineBreak", "insertParagraph"].includes(event.inputType)) return;
    event.preventDefault();
    submit();
  });
  window.onresize = () => {
    fitBoxes();
    fitPicture();
  };
  for (const option of options) option.onchange = () => submit();
  for (const tab of tabs) tab.onclick = () => submit(tab.dataset.view);
  document.onkeydown = (event) => {
    if (!isTyping() && !view.inert) stepper?.press(event);
  };
  window.onpopstate = followAddress;
}

try {
  const loading = [fetchJson("/api/model"), fetchJson("/static/examples.json")];
  const [{ models }, found] = await Promise.all(loading);
  [defaultModel, examples] = [models[0], found];
  listModels(models);
  listExamples(examples);
  listen();
  const typed = boxes.text.value; // while the page was loading
  followAddress();
  boxes.text.value ||= typed;
} catch (error) {
  say("error", error.message);
}
