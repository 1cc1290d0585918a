// Return an object that lists the options of a dropdown which a page has built of other elements.
// Make it before the list is opened: the options are among the elements that come into view afterwards.
(dropdown) => {
  const OPTIONS = "[role=option], [role^=menuitem], [role=treeitem]";
  const SCROLL_SHARE = 0.85;

  function visibleIn(root) {
    const all = [...root.querySelectorAll("*")];
    const inShadows = all.flatMap((element) => (element.shadowRoot ? visibleIn(element.shadowRoot) : []));
    return [...all.filter(isVisible), ...inShadows];
  }

  function isVisible(element) {
    const box = element.getBoundingClientRect();
    return box.width > 1 && box.height > 1 && element.checkVisibility({ visibilityProperty: true });
  }

  function hasOwnText(element) {
    return [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  }

  const isOpen = dropdown.ariaExpanded === "true" || dropdown.matches("[role=listbox]");
  const before = new Set(visibleIn(document).filter((element) => !(isOpen && element.matches(OPTIONS))));
  let options = [];

  return {
    read: () => {
      const fresh = visibleIn(document).filter((element) => !before.has(element));
      options = fresh.filter((element) => element.matches(OPTIONS));
      if (!options.length) {
        // Without roles, an option is a text in the popup, but not the new choice that the dropdown itself shows.
        const face = dropdown.localName === "input" ? dropdown.parentElement : null;
        const texts = fresh.filter((element) => hasOwnText(element) && !face?.contains(element));
        options = texts.filter((element) => !texts.some((other) => other !== element && other.contains(element)));
      }
      return options.map((option) => (option.ariaLabel ?? option.innerText ?? "").replace(/\s+/g, " ").trim());
    },
    option: (index) => options[index],
    isChosen: (index) => {
      const option = options[index];
      const amongSeveral = option.closest("[aria-multiselectable=true]") || option.role === "menuitemcheckbox";
      return Boolean(amongSeveral) && (option.ariaSelected === "true" || option.ariaChecked === "true");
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
    isStillOpen: () => options.some((option) => option.isConnected && isVisible(option)) && !isOpen,
  };
};
