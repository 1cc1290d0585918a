// Return an object that lists the options of a dropdown which a page has built of other elements.
// Make it before the list is opened: the options are among the elements that come into view afterwards.
(dropdown) => {
  const OPTIONS = "[role=option], [role^=menuitem], [role=treeitem]";
  const SCROLL_SHARE = 0.85;
  const MAX_FACE_LEVELS = 6;
  const MAX_FACE_HEIGHT = 160;
  const MAX_POPUP_GAP = 40;
  const MAX_POPUP_OVERLAP = 4;
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

  function isVisible(element) {
    const box = element.getBoundingClientRect();
    return box.width > 1 && box.height > 1 && element.checkVisibility({ visibilityProperty: true });
  }

  function visibleIn(root) {
    const all = [...root.querySelectorAll("*")];
    const inShadows = all.flatMap((element) => (element.shadowRoot ? visibleIn(element.shadowRoot) : []));
    return [...all.filter(isVisible), ...inShadows];
  }

  function hasOwnText(element) {
    return [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  }

  // An input shows its choices beside it, in the box that is drawn around both.
  function faceOfInput() {
    const holders = [];
    for (let holder = dropdown.parentElement; holder && holders.length < MAX_FACE_LEVELS; holder = holder.parentElement) {
      const others = [...holder.querySelectorAll("input:not([aria-hidden=true]), label")].filter((each) => each !== dropdown);
      if (holder === document.body || holder.offsetHeight > MAX_FACE_HEIGHT || others.some(isVisible)) {
        break;
      }
      holders.push(holder);
    }
    return (isOutlined(dropdown) ? holders[0] : holders.find(isOutlined)) ?? holders[0] ?? dropdown;
  }

  function isOutlined(element) {
    const style = getComputedStyle(element);
    const hasBorder = parseFloat(style.borderLeftWidth) > 0 && parseFloat(style.borderBottomWidth) > 0;
    return isVisible(element) && (hasBorder || style.boxShadow !== "none");
  }

  const face = dropdown.localName === "input" ? faceOfInput() : dropdown;

  function isInPopup(element) {
    for (let layer = element; layer && !layer.contains(dropdown); layer = layer.parentElement) {
      const { top, bottom } = layer.getBoundingClientRect();
      const own = dropdown.getBoundingClientRect();
      const gap = Math.max(top - own.bottom, own.top - bottom);
      const floats = ["absolute", "fixed"].includes(getComputedStyle(layer).position);
      if (floats && gap > -MAX_POPUP_OVERLAP && gap < MAX_POPUP_GAP) {
        return true;
      }
    }
    return false;
  }

  const wasOpen = dropdown.ariaExpanded === "true" || dropdown.matches("[role=listbox]");
  const isOfOpenList = (element) => wasOpen && (element.matches(OPTIONS) || isInPopup(element));
  const before = new Set(visibleIn(document).filter((element) => !isOfOpenList(element)));
  let options = [];

  function findOptions() {
    const fresh = visibleIn(document).filter((element) => !before.has(element));
    const withRole = fresh.filter((element) => element.matches(OPTIONS));
    if (withRole.length || dropdown.ariaExpanded === "false") {
      return withRole;
    }
    // Without roles, an option is a new text, but not the choice that the dropdown itself has come to show.
    const texts = fresh.filter((element) => hasOwnText(element) && !(face.contains(element) && !isInPopup(element)));
    return texts.filter((element) => !texts.some((other) => other !== element && other.contains(element)));
  }

  function groupOf(option) {
    const group = option.closest("[role=group]");
    return tidy(group?.ariaLabel ?? group?.ariaLabelledByElements?.[0]?.innerText);
  }

  function isTicked(option) {
    const list = [option, option.assignedSlot].find((each) => each?.closest("[aria-multiselectable=true]"));
    const isOfSeveral = list && option.ariaSelected === "true";
    const hasTick = option.matches("[role=menuitemcheckbox][aria-checked=true], :has([type=checkbox]:checked)");
    return Boolean(isOfSeveral) || hasTick;
  }

  return {
    read: () => {
      options = findOptions();
      return options.map((option, key) => ({
        key,
        label: tidy(option.ariaLabel ?? option.innerText),
        group: groupOf(option),
        disabled: option.ariaDisabled === "true",
      }));
    },
    element: (key) => options[key],
    ticked: () => options.flatMap((option, key) => (isTicked(option) ? [key] : [])),
    shownChoices: () => {
      const parts = [face, ...face.querySelectorAll("*")].filter((part) => isVisible(part) && hasOwnText(part));
      const choices = parts.filter((part) => !part.closest(OPTIONS) && !options.includes(part));
      return choices.flatMap((part) => tidy(part.innerText).split(", "));
    },
    scroll: (toTop) => {
      let list = options[0];
      while (list && (list.scrollHeight <= list.clientHeight + 8 || getComputedStyle(list).overflowY === "visible")) {
        list = list.parentElement;
      }
      if (!list || list === document.body || list === document.documentElement) {
        return false;
      }
      const from = list.scrollTop;
      list.scrollTo({ top: toTop ? 0 : from + list.clientHeight * SCROLL_SHARE, behavior: "instant" });
      return list.scrollTop !== from;
    },
    hidesThePage: () => findOptions().length > 0 && Boolean(dropdown.closest("[aria-hidden=true], [inert]")),
  };
};
