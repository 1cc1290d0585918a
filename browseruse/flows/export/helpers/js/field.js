// Return an object that tells what kind of field an element is, and what it holds.
(element) => {
  const PICKER_TYPES = ["date", "time", "datetime-local", "month", "week", "color", "range"];
  const root = element.getRootNode();
  const group = element.matches("[role=spinbutton]:not(input)") ? element.closest("[role=group]") : null;
  const segments = [...(group?.querySelectorAll("[role=spinbutton]:read-write") ?? [])]; // the parts of a date
  let inputs = [element]; // a code or a phone number may be typed on into the next boxes

  function kind() {
    if (element.localName === "select") {
      return "select";
    }
    if (element.matches("input, textarea")) {
      return PICKER_TYPES.includes(element.type) ? "picker" : "text";
    }
    if (segments.length > 1) {
      return "segments";
    }
    if (element.matches("[role=slider], [role=spinbutton]")) {
      return "slider";
    }
    return element.isContentEditable || element.editContext ? "editor" : "other";
  }

  // A part's unit follows from its largest value and its neighbours, in any language.
  function unitOf(position) {
    const limits = segments.map((segment) => Number(segment.ariaValueMax));
    const minute = limits.indexOf(59);
    const limit = limits[position];
    if (limit >= 28 && limit !== 59) {
      return limit > 999 ? "year" : "day";
    }
    if (limit === 59) {
      return position === minute ? "minute" : "second";
    }
    if (position === minute - 1) {
      return "hour";
    }
    return minute < 0 || position < minute ? "month" : "period";
  }

  function valueOf(field) {
    if (field.localName === "select") {
      return [...field.selectedOptions].map((option) => option.label).join(", ");
    }
    if (field.matches("[type=checkbox], [type=radio]") && !field.matches("[role=switch][aria-checked]")) {
      return String(field.checked);
    }
    return field.ariaChecked ?? field.ariaPressed ?? field.value ?? field.ariaValueNow ?? field.innerText;
  }

  return {
    describe: () => ({
      kind: kind(),
      type: element.type ?? "",
      wantsClick: element.matches("[role=combobox], [readonly]"),
      isCodeBox: element.maxLength === 1,
      isPassword: element.type === "password",
      takesKeys: element.matches("canvas, [role=textbox]"),
      isUnseen: element.offsetHeight <= 4 || !element.checkVisibility({ opacityProperty: true }),
      segments: segments.map((segment, position) => ({ unit: unitOf(position), own: segment === element })),
    }),
    value: () => (element.isConnected ? inputs.map(valueOf).join("") : null),
    // A dropdown may empty its input as the focus leaves, and show the choice beside it.
    textBeside: () => (element.matches("input[role=combobox]") ? (element.parentElement?.innerText.trim() ?? "") : ""),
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
    focusSegment: (position) => group.querySelectorAll("[role=spinbutton]")[position].focus(),
    segmentValues: (position) => {
      const segment = group.querySelectorAll("[role=spinbutton]")[position];
      return [segment.textContent, segment.ariaValueNow ?? ""];
    },
    hasCompleted: () => element.selectionStart < element.selectionEnd,
    // A list of suggestions would close before the click reaches it.
    leave: () => {
      const hasFocus = inputs.includes(root.activeElement) && element.ariaExpanded !== "true";
      if (hasFocus) {
        root.activeElement.blur();
      }
      return hasFocus;
    },
    isUndoneBy: (other) => {
      const areRadios = [element, other].every((each) => each.matches("[type=radio], [role=radio]"));
      return element === other || (areRadios && element.name === other.name);
    },
  };
};
