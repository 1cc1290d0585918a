// Tell what kind of thing an element is, as far as a click on it goes.
(element) => {
  const BUTTONS = "button:not([role]), [role=button], input:is([type=submit], [type=button], [type=image])";
  const FIELDS = "input, textarea, select, [role=combobox], [role=checkbox], [role=radio], [role=switch]";
  const CHOICES = "label, [role=option], [role=gridcell], [role=treeitem], [role=tab]";
  const isButton = Boolean(element.closest(BUTTONS));
  return {
    isButton,
    isField: !isButton && element.matches(FIELDS),
    isChoice: !isButton && Boolean(element.closest(CHOICES)),
    label: element.ariaLabel ?? element.textContent,
  };
};
