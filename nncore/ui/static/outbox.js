// Drawings that the server has not yet confirmed. Each has an entry of its own, so two tabs cannot undo each other.
const PREFIX = "digitlab-outbox-";
const namesFrom = (start) => Object.keys(localStorage).filter((name) => name.startsWith(start));

export const outbox = {
  add(key, label, strokes) {
    const token = `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))}`;
    localStorage.setItem(`${PREFIX}${key}-${token}`, JSON.stringify({ key, token, label, strokes }));
  },

  // For that class, the oldest first.
  waiting(key) {
    return namesFrom(`${PREFIX}${key}-`).sort().map((name) => JSON.parse(localStorage.getItem(name)));
  },

  // For all classes.
  get count() {
    return namesFrom(PREFIX).length;
  },

  remove({ key, token }) {
    localStorage.removeItem(`${PREFIX}${key}-${token}`);
  },
};
