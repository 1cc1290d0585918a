// Return the options of a <select> that a person could see. `key` is an option's position.
(select) => {
  const options = [...select.options].map((option, key) => ({
    key,
    label: option.label.replace(/\s+/g, " ").trim(),
    group: option.closest("optgroup")?.label ?? "",
    value: option.getAttribute("value"),
    disabled: option.matches(":disabled"),
  }));
  return options.filter(({ key }) => getComputedStyle(select.options[key]).display !== "none");
};
