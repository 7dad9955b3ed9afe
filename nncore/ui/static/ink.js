// The tab's drawing, on a pad of 280 by 280. It outlives pages and reloads.
const STORED = document.documentElement.dataset.ink ?? "digitlab-ink"; // A page may keep ink of its own.

export const ink = {
  gestures: JSON.parse(sessionStorage.getItem(STORED)), // Each a list of strokes; null until the pad is first used.
  penDown: false,
  changed: true,
  onChange() {},
  onReplace() {},

  get strokes() {
    return this.gestures?.flat() ?? [];
  },

  unsent() {
    const changed = this.changed;
    this.changed = false;
    return changed && this.gestures ? this.strokes : undefined;
  },

  report(finished) {
    if (finished) sessionStorage.setItem(STORED, JSON.stringify(this.gestures));
    this.changed = true;
    this.onChange(finished);
  },

  replace(gestures, tell = true) {
    this.gestures = gestures;
    sessionStorage.setItem(STORED, JSON.stringify(gestures));
    this.onReplace();
    if (tell) this.report(true);
  },
};
