// Entry point of the glue: defines the custom elements, and tells the server that the visitor is here.
import { Channel } from "./channel.js";
import { fill } from "./slots.js";
import "./feed.js";
import "./pad.js";

const here = new Channel("here", "main", () => ({}), { poll: true });
document.addEventListener("visibilitychange", () => here.ask());

export function mounted(slots) {
  fill(slots);
  document.dispatchEvent(new Event("lab-rerun"));
}
