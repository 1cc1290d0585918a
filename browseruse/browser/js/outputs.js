// What an action sent out of the page: to the clipboard or to the printer. system_dialogs.js sees part of it.

const MAX_COPIED_LENGTH = 2000;
let copiedByCommand = "";

// The page's own handlers have run by now, and may have put other text in place of the selection.
addEventListener("copy", (event) => {
  if (!event.isTrusted || !watching) return;
  const active = focused();
  if (active && isMasked(active)) return;
  const isInField = typeof active?.selectionStart === "number";
  const selected = isInField ? active.value.slice(active.selectionStart, active.selectionEnd) : String(getSelection());
  copiedByCommand = event.defaultPrevented ? event.clipboardData.getData("text/plain") : selected;
});

// Return what has been copied and printed since the last call.
function takeOutputs() {
  const copied = probe("copied") || copiedByCommand;
  copiedByCommand = "";
  return {
    copied: shorten(copied.toWellFormed(), MAX_COPIED_LENGTH),
    printed: probe("printed"),
    showsPdf: document.contentType === "application/pdf",
  };
}

// Return the PDF that the browser's viewer shows, in base64. Return null for any other document, and "" if it is too large.
api.shownPdf = async (maxBytes) => {
  if (document.contentType !== "application/pdf") return null;
  const response = await fetch(location.href, { cache: "force-cache" });
  const file = await response.blob();
  if (file.size > maxBytes) return "";
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(file);
  });
  return reader.result.slice(reader.result.indexOf(",") + 1);
};
