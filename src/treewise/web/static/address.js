// The page's state, kept in its address so that reload, Back and a shared link restore it.
// It stands after the #, which a browser sends to no server.

export const DEFAULTS = Object.freeze({
  model: "",
  view: "tree",
  text: "",
  other: "", // the second sentence of a comparison
  pattern: "", // to mark in the tree
  input: "lines",
  transitions: "top-down",
  width: "",
  step: 0,
});
const CHOICES = {
  view: ["tree", "actions", "beam", "compare", "sentiment"],
  input: ["lines", "tokens"],
  transitions: ["top-down", "in-order"],
};
// Browsers refuse to change the address as fast as a held key repeats.
const PAUSE_MS = 150;

let waiting = null; // a replacement that is yet to be made

/** Return the state in the address. A value that makes no sense counts as left out. */
export function readAddress() {
  cancel();
  const given = new URLSearchParams(location.hash.slice(1));
  const state = { ...DEFAULTS };
  for (const key of Object.keys(DEFAULTS)) {
    const value = given.get(key);
    if (value !== null && (CHOICES[key]?.includes(value) ?? true)) state[key] = value;
  }
  if (!/^[1-9]\d*$/.test(state.width)) state.width = "";
  state.step = /^\d+$/.test(state.step) ? Number(state.step) : 0;
  return state;
}

export function addressOf(state) {
  const keys = Object.keys(DEFAULTS).filter((key) => state[key] !== DEFAULTS[key]);
  return `#${new URLSearchParams(keys.map((key) => [key, state[key]]))}`;
}

/** Add a state to the browser's history. */
export function pushAddress(state) {
  waiting?.replace();
  if (addressOf(state) !== (location.hash || "#")) history.pushState(null, "", addressOf(state));
}

/** Change the current entry of the history, once the changes pause. */
export function replaceAddress(state) {
  cancel();
  const address = addressOf(state);
  const replace = () => {
    cancel();
    history.replaceState(null, "", address);
  };
  waiting = { replace, timer: setTimeout(replace, PAUSE_MS) };
}

function cancel() {
  clearTimeout(waiting?.timer);
  waiting = null;
}
