// What the app needs inside another site's frame.
import "./storage.js";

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
