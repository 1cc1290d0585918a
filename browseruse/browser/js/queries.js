// Searches of a whole document, whose answers are kept until its DOM changes.
// Only what follows from the DOM alone may be kept: no box, style, value or state, and no selector such as :hover.

const keptAnswers = new Map(); // for each document or shadow root, the answers by their keys
const changeWatcher = new MutationObserver(dropAnswersIfChanged);

function dropAnswersIfChanged(records) {
  if (records.every((record) => record.attributeName === TAG)) return;
  keptAnswers.clear();
  changeWatcher.disconnect();
}

// Return what `search` finds in a document or a shadow root. The caller must not change it.
function whileUnchanged(root, key, search) {
  dropAnswersIfChanged(changeWatcher.takeRecords());
  if (!keptAnswers.has(root)) {
    keptAnswers.set(root, new Map());
    changeWatcher.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }
  const answers = keptAnswers.get(root);
  if (!answers.has(key)) answers.set(key, search());
  return answers.get(key);
}

const queryAll = (root, selector) => whileUnchanged(root, selector, () => [...root.querySelectorAll(selector)]);
