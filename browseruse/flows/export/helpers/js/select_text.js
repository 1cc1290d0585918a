// Select the passage from the text `first` to the text `last`, and return whether the document has it.
([first, last]) => {
  const selection = getSelection();
  selection.removeAllRanges();
  if (!window.find(first, true, false, true)) {
    return false;
  }
  if (!last) {
    return true;
  }
  const { anchorNode, anchorOffset } = selection;
  if (!window.find(last, true)) {
    return false;
  }
  selection.setBaseAndExtent(anchorNode, anchorOffset, selection.focusNode, selection.focusOffset);
  return true;
};
