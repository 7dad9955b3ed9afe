// A browser that blocks other sites' cookies denies a frame its storage too. What is stored then lasts until a reload.
export let outlivesReload = true;

// As in the browser's own storage, the items are the object's keys.
class MemoryStorage {
  getItem(name) {
    return this[name] ?? null;
  }

  setItem(name, text) {
    this[name] = String(text);
  }

  removeItem(name) {
    delete this[name];
  }
}

for (const kind of ["sessionStorage", "localStorage"]) {
  try {
    window[kind].length;
  } catch {
    outlivesReload = false;
    Object.defineProperty(window, kind, { value: new MemoryStorage() });
  }
}
