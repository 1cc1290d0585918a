// Return an object that tells what kind of field an element is, and what it holds.
(element) => {
  const PICKER_TYPES = ["date", "time", "datetime-local", "month", "week", "color", "range"];
  const root = element.getRootNode();
  let inputs = [element]; // a code or a phone number may be typed on into the next boxes

  function kind() {
    if (element.localName === "select") {
      return "select";
    }
    if (element.localName === "input") {
      return PICKER_TYPES.includes(element.type) ? "picker" : "text";
    }
    if (element.localName === "textarea") {
      return "text";
    }
    if (element.matches("[role=spinbutton]") && element.isContentEditable) {
      return "segment"; // one part of a date
    }
    if (element.matches("[role=slider], [role=spinbutton]")) {
      return "slider";
    }
    return element.isContentEditable || element.editContext ? "editor" : "other";
  }

  function valueOf(field) {
    if (field.localName === "select") {
      return [...field.selectedOptions].map((option) => option.label).join(", ");
    }
    if (field.matches("[type=checkbox], [type=radio]")) {
      return String(field.checked);
    }
    return field.ariaChecked ?? field.ariaPressed ?? field.value ?? field.ariaValueNow ?? field.innerText;
  }

  return {
    describe: () => ({
      kind: kind(),
      wantsClick: element.matches("[role=combobox], [readonly]"),
      suggests: element.matches("[role=combobox], [list], [aria-autocomplete]"),
      isCodeBox: element.maxLength === 1,
      isMasked: element.type === "password",
    }),
    followFocus: () => {
      const all = [...root.querySelectorAll("input")];
      const first = all.indexOf(element);
      const last = all.indexOf(root.activeElement);
      if (first >= 0 && last > first) {
        inputs = all.slice(first, last + 1);
      }
    },
    focusCodeBox: (offset) => {
      const boxes = [...root.querySelectorAll("input[maxlength='1']")];
      const box = boxes[boxes.indexOf(element) + offset];
      box.focus();
      box.select();
    },
    takesKeys: () => element.matches("canvas, [role=textbox]"),
    isHidden: () => {
      const box = element.getBoundingClientRect();
      const isShown = box.width > 4 && box.height > 4 && element.checkVisibility({ opacityProperty: true });
      return element.localName === "textarea" && !isShown;
    },
    hasFocus: () => inputs.includes(root.activeElement),
    value: () => (element.isConnected ? inputs.map(valueOf).join("") : null),
  };
};
