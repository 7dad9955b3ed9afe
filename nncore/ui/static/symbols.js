// The Symbols page. The pad and the box for a name are cleared here and at once: a reply from Python might come
// after the next stroke or letter has begun.
import { ink } from "./ink.js";
import { send } from "./live.js";

let last = null; // The symbol that was last drawn.

const isOffline = () => document.body.classList.contains("lab-offline");

function addDrawing(button) {
  if (!button || isOffline()) return;
  last = Number(button.dataset.symbol);
  const drawing = JSON.stringify([last, ink.strokes]);
  ink.replace([]); // First, as a change of ink ends any message about the action.
  send(button, drawing, "add-example");
}

document.addEventListener("click", ({ target }) => {
  addDrawing(target.closest?.(".symbols [data-symbol]"));
  if (target.matches?.("[data-train-symbols]")) target.closest(".lab").tell(Date.now());
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".new-symbol")) return;
  event.preventDefault();
  if (isOffline()) return;
  send(form, form.querySelector("input").value, "add-symbol");
  form.reset();
});

// Drawing takes the keyboard from whatever had it, so that the shortcuts work.
document.addEventListener("pointerdown", ({ target }) => {
  if (target.matches?.(".symbols lab-pad")) document.activeElement?.blur();
});

document.addEventListener("keydown", ({ key, target, repeat, ctrlKey, metaKey, altKey }) => {
  if (repeat || ctrlKey || metaKey || altKey || target.matches("input, select, textarea")) return;
  const isEnter = key === "Enter" && !target.matches("button, a");
  const buttons = [...document.querySelectorAll(".symbols [data-symbol]")];
  addDrawing(buttons.find((each) => (isEnter ? Number(each.dataset.symbol) === last : each.getAttribute("aria-keyshortcuts") === key)));
});
