// Runs at the start of each document. It notes what a step sets going, and which fields the step leaves invalid.
(() => {
  const KEY = Symbol.for("exported test");
  const MAX_TIMER_MS = 1000; // a longer timer is no part of an action
  if (window[KEY]) {
    return;
  }
  const timers = new Set();
  let refused = [];
  let invalidBefore = new Set();

  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function" || delay > MAX_TIMER_MS) {
      return set(callback, delay, ...rest);
    }
    const id = set(() => {
      timers.delete(id);
      callback.apply(window, rest);
    }, delay);
    timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clear(id);
  };

  // The browser moves the focus to a field when it refuses to send a form. A script's own check does not.
  addEventListener("invalid", (event) => refused.push(event.target), true);

  function invalidFields() {
    return [...document.querySelectorAll("[aria-invalid=true]")].filter((field) => field.checkVisibility());
  }

  function describe(field) {
    const label = field.ariaLabel ?? field.labels?.[0]?.innerText ?? field.name ?? field.localName;
    return `${label} ${field.validationMessage ?? ""}`.trim();
  }

  function isMoving(animation) {
    return animation.playState === "running" && animation.effect.getComputedTiming().endTime <= MAX_TIMER_MS;
  }

  window[KEY] = {
    begin: () => {
      timers.clear();
      refused = [];
      invalidBefore = new Set(invalidFields());
    },
    isBusy: () => timers.size > 0 || document.getAnimations().some(isMoving),
    refusedFields: () => (refused.includes(document.activeElement) ? refused.map(describe) : []),
    invalidFields: () => invalidFields().filter((field) => !invalidBefore.has(field)).map(describe),
  };
})();
