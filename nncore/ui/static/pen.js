// What every pad does with the pointer: it follows one pen, ignores resting thumbs, and keeps the strokes in `ink`.
// Each kind of pad adds paint(mouseEventName, point), and finishes repaint().
import { ink } from "./ink.js";

export const SIDE = 280;
const MOVED = 12; // A touch that has not gone this far may be a resting thumb, which is never quite still.
const TAP = 300; // Milliseconds. A touch that is shorter makes a dot.

export class Pen extends HTMLElement {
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
  }

  disconnectedCallback() {
    this.listeners.abort();
    ink.penDown = false;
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

  // The ink has been replaced.
  repaint() {
    this.endStroke();
    ink.penDown = false;
  }
}

// Where the line from a point on the pad to one beyond it crosses the edge.
function atEdge(from, to) {
  const shares = to.map((at, axis) => (at < 0 || at > SIDE ? ((at < 0 ? 0 : SIDE) - from[axis]) / (at - from[axis]) : 1));
  return from.map((at, axis) => at + Math.min(...shares) * (to[axis] - at));
}
