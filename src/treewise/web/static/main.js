// The form, the choice of view, and the requests that a view needs.

import { showActions } from "./actions.js";
import { showBeam } from "./beam.js";
import { make } from "./dom.js";
import { showSentiment } from "./sentiment.js";
import { showTree } from "./tree.js";

const VIEWS = {
  tree: { route: "parse", show: showTree },
  actions: { route: "parse", show: showActions },
  beam: { route: "surprisal", show: showBeam },
  sentiment: { route: "sentiment", show: showSentiment },
};
const EXAMPLES = {
  english: {
    "a garden path": "The horse raced past the barn fell.",
    "an ambiguity": "She saw the man with the telescope.",
    "a review": "The plot is dull, but the acting is wonderful.",
  },
  chinese: { "a sentence": "我们今天在图书馆看了一本很有意思的书。" },
};

const [form, sentence, ownTokens, status, view] = [
  "question", "sentence", "own-tokens", "status", "view",
].map((id) => document.getElementById(id));
const tabs = document.querySelectorAll("nav button");

let chosen = "tree";
let question = null; // its body, its answers by route, and the step reached in each view
let stepper = null;
let renderings = 0;

async function call(route, options) {
  const response = await fetch(`/api/${route}`, options).catch(() => {
    throw new Error("the server does not answer; is treewise serve still running?");
  });
  const body = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(body.error);
  return body;
}

function answer({ body, answers, requests }, route) {
  const headers = { "Content-Type": "application/json" };
  answers[route] ??= call(route, { method: "POST", headers, body, signal: requests.signal });
  answers[route].catch(() => delete answers[route]); // so that a failure can be tried again
  return answers[route];
}

function say(kind, message) {
  status.className = kind;
  status.textContent = message;
  view.setAttribute("aria-busy", kind === "working");
}

async function render() {
  const own = ++renderings;
  const { route, show } = VIEWS[chosen];
  stepper = null;
  view.replaceChildren();
  if (!question) return say("", "Type a sentence and press Enter.");
  say("working", "Working…");
  try {
    const result = await answer(question, route);
    if (own !== renderings) return;
    say("", "");
    stepper = show(view, result);
    stepper?.go(question.steps[chosen] ?? 0);
  } catch (error) {
    if (own === renderings) say("error", error.message);
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  question?.requests.abort(); // the server then stops work on the last sentence
  const body = JSON.stringify({ text: sentence.value, input: ownTokens.checked ? "tokens" : "lines" });
  question = { body, answers: {}, steps: {}, requests: new AbortController() };
  render();
};

for (const tab of tabs) {
  tab.onclick = () => {
    if (stepper) question.steps[chosen] = stepper.step();
    chosen = tab.dataset.view;
    for (const other of tabs) other.setAttribute("aria-pressed", other === tab);
    render();
  };
}

document.onkeydown = (event) => {
  if (event.target !== sentence) stepper?.press(event);
};

function introduce({ name, parts, tokenizer }) {
  document.getElementById("model").textContent = `${name}: ${parts.join(", ")}`;
  const buttons = Object.entries(EXAMPLES[tokenizer] ?? {}).map(([label, text]) => {
    const button = make("button.link", { type: "button" }, label);
    button.onclick = () => {
      [sentence.value, ownTokens.checked] = [text, false];
      form.requestSubmit();
    };
    return button;
  });
  if (buttons.length) document.getElementById("examples").append("Try", ...buttons);
}

render();
call("model").then(introduce, (error) => say("error", error.message));
