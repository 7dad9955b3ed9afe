// <lab-pad bench="..."> is the canvas's companion. By itself the canvas reports 200 ms after a stroke and
// forgets its ink with the page; this streams the pen to Python, and redraws the ink when the canvas returns.
import { Channel } from "./channel.js";

let strokes = []; // Outlives any one page.

class Pad extends HTMLElement {
  connectedCallback() {
    const { signal } = (this.listeners = new AbortController());
    const panel = this.closest(".lab");
    const request = () => {
      const changed = this.changed;
      this.changed = false;
      return { drawing: this.down, ...(changed && { strokes }) };
    };
    this.down = false;
    this.channel = new Channel("pad", this.getAttribute("bench"), request, {
      opened: () => (this.changed = true),
      replied: () => panel.classList.remove("offline"),
      closed: () => panel.classList.add("offline"),
    });
    this.channel.listen(panel, ["teach", "unteach"], signal);
    for (const name of ["lab-network", "lab-rerun"]) document.addEventListener(name, () => this.channel.ask(false), { signal });
    this.querySelector(".undo").onclick = () => this.replace(strokes.slice(0, -1));
    this.querySelector(".clear").onclick = () => this.replace([]);
    this.watch();
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
    this.listeners.abort();
    this.channel.end();
  }

  // The canvas mounts later than this, in a shadow root, and Streamlit may mount it anew.
  watch() {
    if (!this.canvas?.isConnected) {
      const roots = [...document.querySelectorAll(".st-key-canvas *")].map((element) => element.shadowRoot);
      this.canvas = roots.map((root) => root?.querySelector(".upper-canvas")).find(Boolean);
      if (this.canvas) this.adopt(this.canvas);
    }
    this.timer = setTimeout(() => this.watch(), this.canvas ? 300 : 10);
  }

  // Listens to the same events as Fabric, so that both see the same strokes.
  adopt(canvas) {
    const options = { signal: this.listeners.signal, capture: true };
    this.toolbar = canvas.getRootNode().querySelector(".dc-toolbar");
    this.toolbar.style.visibility = "hidden"; // It cannot be reached by touch; Undo and Clear replace it.
    canvas.setAttribute("aria-label", "Drawing pad");
    const move = (event) => {
      if (!this.down || this.replaying) return;
      const { clientX, clientY } = event.touches?.[0] ?? event;
      const { left, top } = canvas.getBoundingClientRect();
      strokes.at(-1).push([Math.round(10 * (clientX - left)) / 10, Math.round(10 * (clientY - top)) / 10]);
      this.report(false);
    };
    const press = (event) => {
      if (this.replaying || this.down || event.button) return;
      this.down = true;
      strokes.push([]);
      move(event);
    };
    const lift = (event) => {
      if (!this.down || event.button || event.touches?.length) return;
      this.down = false;
      this.report(true);
    };
    for (const name of ["mousedown", "touchstart"]) canvas.addEventListener(name, press, options);
    for (const name of ["mousemove", "touchmove"]) document.addEventListener(name, move, options);
    for (const name of ["mouseup", "touchend", "touchcancel"]) document.addEventListener(name, lift, options);
    if (strokes.length) this.replace(strokes);
    else this.report(true);
  }

  report(urgent) {
    this.changed = true;
    document.querySelector(".st-key-canvas")?.toggleAttribute("data-inked", strokes.length > 0);
    this.channel.ask(urgent);
  }

  // Wipes the canvas with its own button, then draws the strokes as a mouse would.
  replace(wanted) {
    strokes = [...wanted];
    this.report(true);
    this.toolbar?.querySelector('[aria-label^="Reset"]').click();
    clearTimeout(this.replay);
    this.replay = setTimeout(() => {
      if (!this.canvas || this.down) return;
      const { left, top } = this.canvas.getBoundingClientRect();
      const send = (name, [x, y]) =>
        this.canvas.dispatchEvent(new MouseEvent(name, { clientX: left + x, clientY: top + y, bubbles: true, composed: true }));
      this.replaying = true;
      for (const stroke of wanted) {
        send("mousedown", stroke[0]);
        stroke.slice(1).forEach((point) => send("mousemove", point));
        send("mouseup", stroke.at(-1));
      }
      this.replaying = false;
    });
  }
}

customElements.define("lab-pad", Pad);
