// Keeps every <lab-part> filled with what Python draws for it, and sends Python what is done to them.
import { Channel } from "./channel.js";
import { ink } from "./ink.js";
import { morph, rememberFocus } from "./morph.js";

let pageChanged = true;
let restore = null; // After a reconnection: what this tab had open, as Python last described it.
let view = null;
let revision = null;

const stationOf = (element) => element.closest("[data-station]")?.dataset.station;

function stations() {
  const found = {};
  for (const part of document.querySelectorAll("lab-part")) {
    const { station, recipe } = part.closest("[data-station]").dataset;
    (found[station] ??= { parts: [] }).parts.push(part.getAttribute("name"));
    found[station].recipe ??= recipe;
  }
  return found;
}

const channel = new Channel({
  request() {
    const request = { drawing: ink.penDown, strokes: ink.unsent(), view: restore ?? undefined };
    if (pageChanged) request.stations = stations();
    pageChanged = false;
    restore = null;
    return request;
  },
  opened() {
    pageChanged = ink.changed = true;
    restore = view;
  },
  replied(reply) {
    ({ view, revision } = reply);
    const refocus = rememberFocus();
    for (const part of document.querySelectorAll("lab-part")) {
      const html = reply.parts[`${stationOf(part)}/${part.getAttribute("name")}`];
      if (html !== undefined) morph(part, html);
    }
    if (reply.wipe) ink.replace([], false);
    const focused = reply.focus && document.querySelector(`.lab ${reply.focus}`);
    if (focused) focused.focus({ preventScroll: true });
    else refocus();
    (focused || (reply.reveal && document.querySelector(reply.reveal)))?.scrollIntoView?.({ block: "nearest" });
  },
});
ink.onChange = (urgent) => channel.ask(urgent);

export function pageMounted() {
  pageChanged = true;
  channel.ask();
}

export function send(element, value, action = element.dataset.action) {
  channel.ask(true, { name: action, station: stationOf(element), field: element.dataset.field, value });
}

// If Streamlit's part of the page was drawn from an earlier state of the workspace, its script must run again.
// Asking for that ends any run that is under way, and names the page that is in view. So it waits until all is
// quiet: otherwise it would swallow a click, or undo a move to another page.
const QUIET_TICKS = 3; // Tenths of a second. Streamlit also looks idle for a moment before and between its runs.
let quietTicks = 0;
let asked;
for (const name of ["pointerdown", "click", "keydown"]) addEventListener(name, () => (quietTicks = 0), true);
// A busy server may take far longer than that to begin the page whose link was pressed.
const LONGEST_MOVE = 15_000; // Milliseconds.
let move = null;
addEventListener("click", ({ target }) => {
  const link = target.closest?.('a[data-testid*="Nav"]');
  if (link) move = { path: link.pathname, until: performance.now() + LONGEST_MOVE };
}, true);
setInterval(() => {
  if (move && (location.pathname === move.path || performance.now() > move.until)) move = null;
  const drawn = document.querySelector("[data-revision]");
  const stale = drawn && revision > Number(drawn.dataset.revision) && asked !== revision;
  const idle = document.querySelector(".stApp").dataset.testScriptState === "notRunning";
  quietTicks = stale && idle && !move ? quietTicks + 1 : 0;
  if (quietTicks > QUIET_TICKS) drawn.closest(".lab").tell((asked = revision));
}, 100);

// Where a click fell on an element, in percent across and up. The keyboard's click has no place.
function placeOf({ clientX, clientY, detail }, element) {
  const { left, bottom, width, height } = element.getBoundingClientRect();
  return detail ? `${(100 * (clientX - left)) / width},${(100 * (bottom - clientY)) / height}` : "";
}

document.addEventListener("click", (event) => {
  const pressed = event.target.closest?.("[data-action]:not(input, select, lab-upload)");
  if (pressed) send(pressed, "place" in pressed.dataset ? placeOf(event, pressed) : pressed.dataset.value);
});
document.addEventListener("pointerover", ({ target }) => {
  if (target.dataset?.hover) send(target, target.dataset.value, target.dataset.hover);
});
document.addEventListener("input", ({ target }) => {
  target.unsent = true;
  if (target.type === "range" && target.dataset.action) send(target, target.value);
});
document.addEventListener("change", ({ target }) => {
  target.unsent = false;
  if (target.dataset.action) send(target, target.value);
});
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.dataset?.keys && /^(Arrow|Enter)/.test(key) && !event.altKey && !event.metaKey) {
    event.preventDefault();
    send(target, key, target.dataset.keys);
  }
  if (key === "Escape") [...document.querySelectorAll("[data-escape]")].at(-1)?.click();
});
