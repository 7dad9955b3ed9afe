// Shows the status that web/phones.py gives, and sends it the outbox, one drawing at a time.
import { outlivesReload } from "./storage.js"; // First, since the others use the storage.
import { ink } from "./ink.js";
import { Pen } from "./pen.js";
import { outbox } from "./outbox.js";

const LOOK_EVERY = 4000; // Milliseconds.
const GIVE_UP_AFTER = 10_000;
const ASKED = "digitlab-asked";
const element = (id) => document.getElementById(id);

let status = { screen: "notice", notice: "Connecting…", key: "", symbols: [], sent: 0 };
let offline = false;
let busy = false;
let timer;
let nickname; // Typed, and not yet sent.
// The class and label that the ink is for. They hold still while there is ink, so that a drawing never gets another's.
let asked = JSON.parse(sessionStorage.getItem(ASKED)) ?? {};

class PhonePad extends Pen {
  paint() {
    this.querySelector("path").setAttribute("d", ink.strokes.map((stroke) => `M${stroke.join("L")}h0`).join(""));
  }

  repaint() {
    super.repaint();
    this.paint();
  }
}
customElements.define("phone-pad", PhonePad);

function show() {
  const waiting = outbox.waiting(status.key).length;
  if (!ink.strokes.length && status.symbols.length) {
    asked = { key: status.key, label: status.symbols[(status.sent + waiting) % status.symbols.length] };
    sessionStorage.setItem(ASKED, JSON.stringify(asked));
  }
  for (const screen of ["join", "draw"]) element(screen).hidden = status.screen !== screen;
  document.body.dataset.screen = status.screen;
  element("notice").textContent = status.notice;
  element("nickname").textContent = status.nickname ?? "";
  element("symbol").textContent = asked.label ?? "";
  element("tally").textContent = `Sent: ${status.sent}.`;
  element("send").disabled = status.paused || !ink.strokes.length;
  element("waiting").textContent = unsentInWords(waiting);
}

function unsentInWords(waiting) {
  const sentences = offline ? ["No connection; still trying."] : [];
  const advice = outlivesReload ? "but safe on this phone" : "so keep this page open";
  if (waiting && (offline || !busy)) sentences.push(`Not sent yet, ${advice}: ${waiting}.`);
  // Said before the first drawing only, since it may stay true for good.
  const earlier = outbox.count - waiting;
  if (earlier && status.key && !status.sent) sentences.push(`Kept for an earlier class, in case it is reopened: ${earlier}.`);
  return sentences.join(" ");
}

async function post(message) {
  const request = new AbortController(); // iOS 15 has no AbortSignal.timeout.
  setTimeout(() => request.abort(), GIVE_UP_AFTER);
  try {
    const options = { method: "POST", body: JSON.stringify(message), signal: request.signal };
    const response = await fetch("lab/class/phone", options);
    if (response.status === 401 || response.status === 403) location.reload(); // The lab asks for its code again.
    const reply = await response.json();
    const moved = reply.screen !== status.screen || reply.paused; // The new screen or its notice says why.
    status = reply;
    if (status.screen === "draw" && status.key !== asked.key) ink.replace([]); // It was drawn for another class.
    if (message.drawing && status.settled) outbox.remove(message.drawing);
    if (moved) element("problem").textContent = "";
    else if (message.drawing || message.nickname) element("problem").textContent = status.problem;
    offline = false;
  } catch {
    offline = true;
  }
}

const sendable = () => (status.screen === "draw" && !status.paused ? outbox.waiting(status.key)[0] : undefined);

// One request at a time, so that a late answer never brings back an older status.
async function keepUp() {
  if (busy) return;
  clearTimeout(timer);
  busy = true;
  let message;
  do {
    message = { nickname, drawing: sendable() };
    nickname = undefined;
    await post(message);
  } while (!offline && (nickname || (sendable() && (status.settled || !message.drawing))));
  busy = false;
  show();
  timer = setTimeout(keepUp, LOOK_EVERY);
}

element("join").addEventListener("submit", (event) => {
  event.preventDefault();
  nickname = event.target.nickname.value;
  keepUp();
});
element("send").addEventListener("click", () => {
  outbox.add(asked.key, asked.label, ink.strokes);
  keepUp();
  ink.replace([]);
});
ink.onChange = show;
addEventListener("online", keepUp);
document.addEventListener("visibilitychange", keepUp);
ink.replace(ink.gestures ?? []); // Paints what a reload interrupted.
keepUp();
