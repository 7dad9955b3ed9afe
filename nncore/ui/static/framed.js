// What the app needs inside another site's frame.

// A browser that blocks other sites' cookies denies a frame its storage too. The pad's ink then lasts until a reload.
try {
  sessionStorage.length;
} catch {
  const items = new Map();
  const value = { getItem: (name) => items.get(name) ?? null, setItem: (name, text) => items.set(name, text) };
  Object.defineProperty(window, "sessionStorage", { value });
}

// Chromium follows a download link without the frame's cookies, but sends them with a fetch.
addEventListener("click", async (event) => {
  const link = event.target.closest?.('a[download][href^="lab/"]');
  if (!link) return;
  event.preventDefault();
  const response = await fetch(link.href);
  if (!response.ok) return link.after(await response.text());
  const name = decodeURIComponent(response.headers.get("content-disposition").split("''").pop());
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
