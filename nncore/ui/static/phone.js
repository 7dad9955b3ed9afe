// Shows the status that web/phones.py gives, and sends it the outbox, one drawing at a time.
import { ink } from "./ink.js";
import { Pen } from "./pen.js";
import { outbox } from "./outbox.js";

const LOOK_EVERY = 4000; // Milliseconds.
const GIVE_UP_AFTER = 10_000;
const LABEL = "digitlab-label";
const element = (id) => document.getElementById(id);

let status = { screen: "notice", notice: "Connecting…", key: "", symbols: [], sent: 0 };
let offline = false;
let busy = false;
let timer;
let label = sessionStorage.getItem(LABEL); // It holds still while there is ink on the pad, so that a drawing never gets another's label.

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
  if (!ink.strokes.length && status.symbols.length) label = status.symbols[(status.sent + waiting) % status.symbols.length];
  if (label) sessionStorage.setItem(LABEL, label);
  for (const screen of ["join", "draw"]) element(screen).hidden = status.screen !== screen;
  element("notice").textContent = status.notice;
  element("nickname").textContent = status.nickname ?? "";
  element("symbol").textContent = label ?? "";
  element("tally").textContent = `Sent: ${status.sent}.`;
  element("send").disabled = status.paused || !ink.strokes.length;
  const kept = waiting && (offline || !busy) ? `Not sent yet, but safe on this phone: ${waiting}.` : "";
  element("waiting").textContent = offline ? `No connection; still trying. ${kept}` : kept;
}

async function post(message) {
  try {
    const options = { method: "POST", body: JSON.stringify(message), signal: AbortSignal.timeout?.(GIVE_UP_AFTER) };
    const response = await fetch("lab/class/phone", options);
    if (response.status === 401 || response.status === 403) location.reload(); // The lab asks for its code again.
    const reply = await response.json();
    if (reply.key && status.key && reply.key !== status.key) ink.replace([]); // It was drawn for another class.
    status = reply;
    if (message.drawing && status.settled) outbox.remove(message.drawing);
    if (message.drawing || message.nickname) element("problem").textContent = status.paused ? "" : status.problem;
    offline = false;
  } catch {
    offline = true;
  }
}

const sendable = () => (status.screen === "draw" && !status.paused ? outbox.waiting(status.key)[0] : undefined);

async function keepUp() {
  if (busy) return;
  clearTimeout(timer);
  busy = true;
  let drawing;
  do await post({ drawing: (drawing = sendable()) });
  while (!offline && sendable() && (status.settled || !drawing));
  busy = false;
  show();
  timer = setTimeout(keepUp, LOOK_EVERY);
}

element("join").addEventListener("submit", async (event) => {
  event.preventDefault();
  await post({ nickname: event.target.nickname.value });
  show();
});
element("send").addEventListener("click", () => {
  outbox.add(status.key, label, ink.strokes);
  keepUp();
  ink.replace([]);
});
ink.onChange = show;
addEventListener("online", keepUp);
document.addEventListener("visibilitychange", keepUp);
ink.replace(ink.gestures ?? []); // Paints what a reload interrupted.
keepUp();
