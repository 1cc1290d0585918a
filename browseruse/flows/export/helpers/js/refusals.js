// Runs after activity.js, and notes how the page refuses a form: by its structure, whatever its language.
(() => {
  const questions = window[Symbol.for("exported test")];
  const ALERTS = "[role=alert], [aria-live=assertive]";
  const ANNOUNCED = `${ALERTS}, [role=status], [aria-live=polite], output`;
  const ERROR_STYLED = "[class*=error i], [class*=invalid i], [class*=alert-danger]";
  const INVALID_FIELDS = "[aria-invalid=true], :is(input, select, textarea).is-invalid";
  const CONTROLS = "button, input, select, textarea, [role=button], [role=option], [role=menuitem]";
  const ERROR_CLASS = /(?<!(no|without|hide)[-_]?)(error|invalid|danger|fail)/i;
  const MAX_MESSAGE_LENGTH = 400;
  const MAX_LOGIN_PAGE_LENGTH = 3000; // a longer page has content of its own beside a login box
  if (questions.rememberPage) {
    return;
  }

  const visible = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const nameOf = (field) => field.ariaLabel ?? field.labels?.[0]?.innerText.trim() ?? field.name ?? field.localName;
  // Utility classes such as "aria-invalid:border-red" apply only in some state, so they say nothing.
  const classesOf = (element) => [...element.classList].filter((name) => !/[:[]/.test(name)).join(" ");

  function isRed(colour) {
    const [red, green, blue, alpha = 1] = (colour.match(/[\d.]+/g) ?? []).map(Number);
    const chroma = red - Math.min(green, blue);
    return colour.startsWith("rgb") && alpha >= 0.05 && chroma >= 12 && Math.abs(green - blue) < chroma / 4;
  }

  function hasMessageText(element) {
    const text = element.innerText ?? "";
    return /\p{L}/u.test(text) && text.length <= MAX_MESSAGE_LENGTH && element.offsetHeight > 1;
  }

  function isError(element) {
    if (!element.matches(ANNOUNCED)) {
      const isContent = element.closest("table, pre, code, nav, label, a, button, input, select, textarea");
      return !isContent && !element.querySelector("input, select, textarea") && ERROR_CLASS.test(classesOf(element));
    }
    const parts = [element, ...element.querySelectorAll(`:not(${CONTROLS})`)].filter((each) => each.checkVisibility());
    const classes = parts.map(classesOf).join(" ");
    const style = getComputedStyle(element);
    const isRedMessage = isRed(style.color) || isRed(style.backgroundColor);
    return ERROR_CLASS.test(classes) || (isRedMessage && !/success/i.test(classes));
  }

  let before = null; // null in a document that the step has loaded
  let refusedByBrowser = [];
  let submittedForm = null;
  addEventListener("invalid", (event) => refusedByBrowser.push(event.target), true);
  addEventListener("submit", (event) => (submittedForm = event.target), true);

  let hasMutated = false;
  const observer = new MutationObserver(() => {
    hasMutated = true;
    observer.disconnect();
  });

  let writtenTexts = new Map(); // each short text that the step has put into an element, with that element
  const textObserver = new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes) {
      for (const node of [target, ...addedNodes]) {
        const element = node instanceof Element ? node : node.parentElement;
        if (element && !element.firstElementChild && element.textContent.length <= MAX_MESSAGE_LENGTH) {
          writtenTexts.set(element.textContent.trim(), element);
        }
      }
    }
  });

  function isLeftInvalid(field) {
    // A form that empties itself after success may mark its required fields. That is no refusal.
    const wasEmptied = !field.value && before.filled.includes(field);
    const isInSubmittedForm = submittedForm !== null && field.form === submittedForm;
    return !wasEmptied && (isInSubmittedForm || !before.invalid.includes(field));
  }

  Object.assign(questions, {
    rememberPage: () => {
      const filled = visible("input, select, textarea").filter((field) => field.value);
      before = { filled, invalid: visible(INVALID_FIELDS), controls: new Set(visible(CONTROLS)) };
      refusedByBrowser = [];
      submittedForm = null;
      hasMutated = false;
      observer.observe(document, { subtree: true, childList: true, attributes: true });
      writtenTexts = new Map();
      textObserver.observe(document, { subtree: true, childList: true, characterData: true });
    },
    replacedTexts: () => {
      const shown = [...writtenTexts].filter(([, element]) => element.checkVisibility() && !element.firstElementChild);
      const texts = shown.map(([text, element]) => ({ text, successor: element.textContent.trim() }));
      return texts.filter(({ text, successor }) => successor && successor !== text);
    },
    hasMutated: () => hasMutated,
    messages: () => {
      const all = visible(`${ANNOUNCED}, ${ERROR_STYLED}`).filter(hasMessageText);
      const messages = all.filter((element) => isError(element) || element.matches(ALERTS));
      return messages.map((element) => ({ text: element.innerText.trim(), isError: isError(element) }));
    },
    isLoginPage: () => {
      const passwords = visible("input[type=password]");
      const others = passwords.length === 1 && visible("textarea, input:not([type]), [type=text], [type=email]");
      return Boolean(others) && others.length <= 2 && document.body.innerText.length <= MAX_LOGIN_PAGE_LENGTH;
    },
    // The browser moves the focus to a field when it refuses to send a form. A script's own check does not.
    validationMessages: () => {
      const refused = refusedByBrowser.includes(document.activeElement) ? refusedByBrowser : [];
      return refused.map((field) => `${nameOf(field)}: ${field.validationMessage}`);
    },
    invalidFields: () => {
      const fields = visible(INVALID_FIELDS).filter((field) => !before || isLeftInvalid(field));
      return fields.map((field) => ({ name: nameOf(field), isBlankOnNewPage: !before && !field.value }));
    },
    submittedForms: () => (submittedForm ? [true] : []),
    newControls: () => {
      const controls = before ? visible(CONTROLS).filter((control) => !before.controls.has(control)) : [];
      return controls.map((control) => control.role ?? control.localName);
    },
  });
})();
