// <lab-pad> takes the pen's movements. It streams them to Python, and has the drawable canvas, which lies on top
// of it, paint them. By itself the canvas has one size, follows whichever finger came first, reports 200 ms after
// a stroke, and forgets its ink with the page.
import { ink } from "./ink.js";

const SIDE = 280;
const MOVED = 12; // A touch that has not gone this far may be a resting thumb, which is never quite still.
const TAP = 300; // Milliseconds. A touch that is shorter makes a dot.

class Pad extends HTMLElement {
  connectedCallback() {
    const { signal } = (this.listeners = new AbortController());
    this.waiting = new Map(); // Touches that are down, but have not gone far yet.
    this.addEventListener("pointerdown", (event) => this.press(event), { signal });
    this.addEventListener("pointermove", (event) => this.move(event), { signal });
    for (const name of ["pointerup", "pointercancel"]) this.addEventListener(name, (event) => this.lift(event), { signal });
    // Otherwise Chrome takes a quick stroke for a flick, and the next tap, on Undo say, only as stopping it.
    this.addEventListener("touchmove", (event) => event.preventDefault(), { signal, passive: false });
    document.addEventListener("click", ({ target }) => {
      if (target.matches(".undo")) ink.replace(ink.gestures?.slice(0, -1) ?? []);
      if (target.matches(".clear")) ink.replace([]);
    }, { signal });
    ink.onReplace = () => this.repaint();
    (this.resizes = new ResizeObserver(() => this.placeCanvas())).observe(this);
    this.watch();
  }

  disconnectedCallback() {
    clearTimeout(this.timer);
    this.listeners.abort();
    this.resizes.disconnect();
    ink.penDown = false;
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

  point({ clientX, clientY }) {
    const { x, y, width } = this.getBoundingClientRect();
    return [clientX - x, clientY - y].map((distance) => Math.round((10 * SIDE * distance) / width) / 10);
  }

  press(event) {
    if (event.button || ink.penDown) return;
    this.setPointerCapture(event.pointerId);
    this.waiting.set(event.pointerId, { points: [this.point(event)], time: event.timeStamp });
    if (event.pointerType !== "touch") this.begin(event.pointerId);
  }

  move(event) {
    const point = this.point(event);
    const points = this.waiting.get(event.pointerId)?.points;
    if (points) {
      points.push(point);
      if (Math.hypot(point[0] - points[0][0], point[1] - points[0][1]) >= MOVED) this.begin(event.pointerId);
    } else if (ink.penDown && event.pointerId === this.pen) {
      this.extend(point);
      ink.report(false);
    }
  }

  lift(event) {
    const still = this.waiting.get(event.pointerId);
    if (still && event.type === "pointerup" && event.timeStamp - still.time < TAP) this.begin(event.pointerId);
    this.waiting.delete(event.pointerId);
    if (!ink.penDown || event.pointerId !== this.pen) return;
    this.endStroke();
    ink.penDown = false;
    ink.report(true);
  }

  begin(pointer) {
    (ink.gestures ??= []).push([]);
    ink.penDown = true;
    this.pen = pointer;
    for (const point of this.waiting.get(pointer).points) this.extend(point);
    this.waiting.clear(); // Whatever else is down is resting.
    ink.report(false);
  }

  // Ink exists only on the pad: a stroke ends at the edge, and a new one begins where the pen comes back.
  extend(point) {
    const inside = point.every((at) => at >= 0 && at <= SIDE);
    if (inside && !this.stroke) {
      ink.gestures.at(-1).push((this.stroke = [point]));
      this.paint("mousedown", point);
    } else if (this.stroke) {
      this.stroke.push(inside ? point : atEdge(this.stroke.at(-1), point));
      this.paint("mousemove", this.stroke.at(-1));
      if (!inside) this.endStroke();
    }
  }

  endStroke() {
    if (this.stroke) this.paint("mouseup", this.stroke.at(-1));
    this.stroke = null;
  }

  paint(name, [x, y]) {
    if (!this.canvas) return;
    const box = this.canvas.getBoundingClientRect();
    const at = { clientX: box.x + (x * box.width) / SIDE, clientY: box.y + (y * box.height) / SIDE };
    this.canvas.dispatchEvent(new MouseEvent(name, { ...at, bubbles: true, composed: true }));
  }

  // Wipes the canvas with its own button, then draws the strokes as a mouse would.
  repaint() {
    this.endStroke();
    ink.penDown = false;
    this.toolbar?.querySelector('[aria-label^="Reset"]').click();
    clearTimeout(this.replay);
    this.replay = setTimeout(() => {
      for (const stroke of ink.strokes) {
        stroke.forEach((point, index) => this.paint(index ? "mousemove" : "mousedown", point));
        if (stroke !== this.stroke) this.paint("mouseup", stroke.at(-1));
      }
    });
  }
}

// Where the line from a point on the pad to one beyond it crosses the edge.
function atEdge(from, to) {
  const shares = to.map((at, axis) => (at < 0 || at > SIDE ? ((at < 0 ? 0 : SIDE) - from[axis]) / (at - from[axis]) : 1));
  return from.map((at, axis) => at + Math.min(...shares) * (to[axis] - at));
}

customElements.define("lab-pad", Pad);
