// What a request is waiting for, when a model is used for the first time.

import { make } from "./dom.js";
import { fetchJson } from "./requests.js";

const PAUSE_MS = 500;

/** While `isWaiting()`, keep calling `show` with the progress of the route's downloads. */
export async function watchDownloads(route, model, isWaiting, show) {
  const path = `/api/${route}/downloads?${new URLSearchParams({ model })}`;
  let isSeen = false;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (!isWaiting()) return;
    // A failure is reported by the request itself.
    const { downloads } = await fetchJson(path).catch(() => ({ downloads: [] }));
    if (!isWaiting()) return;
    if (downloads.length) show("downloading", ...downloads.flatMap(describe));
    else if (isSeen) show("working", `Loading ${model}…`);
    isSeen ||= downloads.length > 0;
  }
}

function describe({ name, received, size }) {
  const megabytes = (bytes) => Math.round(bytes / 1e6).toLocaleString("en");
  const amount = size ? `: ${megabytes(received)} of ${megabytes(size)} MB` : "";
  return [
    `Downloading ${name}${amount}`,
    make("progress", { "aria-label": "Download", ...(size && { value: received, max: size }) }),
    make("span.note", {}, "This is done once. Meanwhile you can use the other models in the Model menu."),
  ];
}
