// Runs at the start of each document, and notes the timers that a step sets going.
(() => {
  const KEY = Symbol.for("exported test");
  const MAX_TIMER_MS = 1000; // a longer timer is no part of an action
  const MAX_DELAY_MS = 10000; // but an input may set one, to save after a pause or to offer "Undo"
  const INPUT_EVENTS = ["pointerdown", "pointerup", "click", "keydown", "keyup", "input", "change", "scroll"];
  if (window[KEY]) {
    return;
  }
  const stepTimers = new Set();
  let isInBackground = false; // a timer is running that the step did not set
  const delays = new Set();
  let isInInput = false;
  let unprompted = [];
  let prompted = [];

  function run(callback, values, asBackground) {
    isInBackground = asBackground;
    try {
      callback.apply(window, values);
    } finally {
      isInBackground = false;
    }
  }

  const original = { setTimeout, setInterval, clearTimeout, fetch, open: XMLHttpRequest.prototype.open };
  window.setTimeout = (callback, delay, ...values) => {
    if (typeof callback !== "function") {
      return original.setTimeout.call(window, callback, delay);
    }
    const end = () => run(callback, values, !stepTimers.delete(id) && !delays.delete(id));
    const id = original.setTimeout.call(window, end, delay);
    if (!isInBackground && !(delay > MAX_TIMER_MS)) {
      stepTimers.add(id);
    } else if (!isInBackground && isInInput && delay <= MAX_DELAY_MS) {
      delays.add(id);
    }
    return id;
  };
  function onInput() {
    isInInput = true;
    original.setTimeout.call(window, () => (isInInput = false));
  }
  INPUT_EVENTS.forEach((type) => addEventListener(type, onInput, true));
  window.clearTimeout = (id) => {
    stepTimers.delete(id);
    delays.delete(id);
    original.clearTimeout.call(window, id);
  };
  window.setInterval = (callback, delay, ...values) => {
    const tick = typeof callback === "function" ? () => run(callback, values, true) : callback;
    return original.setInterval.call(window, tick, delay);
  };

  function noteCall(url) {
    if (URL.canParse(url, document.baseURI)) {
      const calls = isInBackground ? unprompted : prompted;
      calls.push(new URL(url, document.baseURI).href);
    }
  }
  window.fetch = (resource, ...rest) => {
    noteCall(resource?.url ?? resource);
    return original.fetch.call(window, resource, ...rest);
  };
  XMLHttpRequest.prototype.open = function (...values) {
    noteCall(values[1]);
    return original.open.apply(this, values);
  };

  function isMoving(animation) {
    return animation.playState === "running" && animation.effect.getComputedTiming().endTime <= MAX_TIMER_MS;
  }

  window[KEY] = {
    forgetTimers: () => {
      stepTimers.clear();
      unprompted = [];
      prompted = [];
    },
    isBusy: () => stepTimers.size > 0 || document.getAnimations().some(isMoving),
    isDelaying: () => delays.size > 0,
    unpromptedCalls: () => unprompted,
    promptedCalls: () => prompted,
  };
})();
