// <lab-pad> has the drawable canvas, which lies on top of it, paint the pen's strokes. By itself the canvas has one
// size, follows whichever finger came first, reports 200 ms after a stroke, and forgets its ink with the page.
import { ink } from "./ink.js";
import { Pen, SIDE } from "./pen.js";

class Pad extends Pen {
  connectedCallback() {
    super.connectedCallback();
    (this.resizes = new ResizeObserver(() => this.placeCanvas())).observe(this);
    this.watch();
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    clearTimeout(this.timer);
    this.resizes.disconnect();
  }

  // The canvas mounts later than this, in a shadow root, and Streamlit may mount it anew.
  watch() {
    if (!this.canvas?.isConnected) {
      const roots = [...document.querySelectorAll(".st-key-canvas *")].map((element) => element.shadowRoot);
      this.canvas = roots.map((root) => root?.querySelector(".upper-canvas")).find(Boolean);
      this.toolbar = this.canvas?.getRootNode().querySelector(".dc-toolbar");
      if (this.toolbar) this.toolbar.style.display = "none"; // Undo and Clear replace it.
      if (this.canvas && ink.strokes.length) this.repaint();
    }
    this.placeCanvas();
    this.timer = setTimeout(() => this.watch(), this.canvas ? 200 : 10);
  }

  placeCanvas() {
    const frame = document.querySelector(".st-key-canvas");
    if (!frame?.offsetParent) return;
    const here = this.getBoundingClientRect();
    const origin = frame.offsetParent.getBoundingClientRect();
    frame.inert = true;
    frame.style.transform = `translate(${here.x - origin.x}px, ${here.y - origin.y}px) scale(${here.width / frame.offsetWidth})`;
  }

  paint(name, [x, y]) {
    if (!this.canvas) return;
    this.canvas.hasInk = true;
    const box = this.canvas.getBoundingClientRect();
    const at = { clientX: box.x + (x * box.width) / SIDE, clientY: box.y + (y * box.height) / SIDE };
    this.canvas.dispatchEvent(new MouseEvent(name, { ...at, bubbles: true, composed: true }));
  }

  // Wipes the canvas with its own button, then draws the strokes as a mouse would.
  repaint() {
    super.repaint();
    if (this.canvas?.hasInk) this.toolbar?.querySelector('[aria-label^="Reset"]').click();
    if (this.canvas) this.canvas.hasInk = false;
    clearTimeout(this.replay);
    this.replay = setTimeout(() => {
      for (const stroke of ink.strokes) {
        stroke.forEach((point, index) => this.paint(index ? "mousemove" : "mousedown", point));
        if (stroke !== this.stroke) this.paint("mouseup", stroke.at(-1));
      }
    });
  }
}

customElements.define("lab-pad", Pad);
