// <lab-download address="..."> starts that download, once however often the page is drawn.
const started = new Set();

customElements.define("lab-download", class extends HTMLElement {
  static observedAttributes = ["address"];

  attributeChangedCallback(name, before, address) {
    if (!address || started.has(address)) return;
    started.add(address);
    Object.assign(document.createElement("a"), { href: address, download: "" }).click();
  }
});

// Streamlit sends text only when its box is left, or on Ctrl+Enter. These boxes send it at every pause in the typing.
const PAUSE = 500;
let timer;
document.addEventListener("input", ({ target, isComposing }) => {
  if (!target.closest?.(".st-key-kept-as-typed")) return;
  clearTimeout(timer);
  const keys = { key: "Enter", ctrlKey: true, bubbles: true };
  if (!isComposing) timer = setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", keys)), PAUSE);
});
