// A script that runs among the page's own. It knows two things that an isolated world cannot: which elements
// have listeners, and which timers and requests an action set going. It answers through events on `performance`,
// which every world shares. The page may have replaced built-ins, so it makes do with plain loops.
// It wraps the page's timers and requests only between the events "patch" and "restore".
(function (listenersOf) {
  const bus = performance, tell = bus.dispatchEvent.bind(bus), Reply = CustomEvent, now = bus.now.bind(bus);
  if (!tell(new Reply("bread:there", { cancelable: true }))) return;
  const answer = (name, handle) => bus.addEventListener("bread:" + name, (event) => {
    const detail = handle(event);
    if (detail) tell(new Reply("bread:reply", { detail }));
  });
  answer("there", (event) => event.preventDefault());
  answer("listeners", (event) => {
    let types = "";
    if (listenersOf) for (const type in listenersOf(event.relatedTarget)) types += type + " ";
    return types;
  });

  // Every callback has a cause: {round, budget, trail}. An action starts a round, and what it schedules inherits its
  // cause. Timers use up the budget, and a request that descends from itself is polling, so every round ends.
  const ACTION_MS = 1000, LOAD_MS = 300, GRACE_MS = 100, FRAME_MS = 25, BACKGROUND = { round: -1 };
  const table = () => ({ __proto__: null }); // an old library may have added to Object.prototype
  const outlasting = table();
  let late = true; // whether the page may have taken hold of built-ins before they were wrapped
  let round = 0, timers = table(), requests = table(), serial = 0;
  let running = null, latest = { round, budget: LOAD_MS, trail: "" }, openUntil = 0;

  // A cause holds through the microtasks that follow its callback; a message ends it. Work of unknown cause, such as
  // a framework's own scheduling, is put down to the action for a moment after the action's last sign of life.
  const channel = new MessageChannel();
  channel.port1.onmessage = () => (running = null);
  function enter(cause) {
    if (!running) channel.port2.postMessage(0);
    running = cause;
    if (cause.round !== round) return;
    latest = cause;
    if (openUntil < now() + GRACE_MS) openUntil = now() + GRACE_MS;
  }
  const current = () => (running ? (running.round === round ? running : BACKGROUND) : now() < openUntil || awaitsSocket() ? latest : BACKGROUND);
  const after = (cause, ms) =>
    cause.round === round && ms <= cause.budget ? { round, budget: cause.budget - (ms > 8 ? ms : 8), trail: cause.trail } : BACKGROUND;

  let root = BACKGROUND;
  let unprompted = ""; // the addresses that the page has posted to by its own timers, during this action
  answer("unprompted", () => {
    const addresses = unprompted;
    unprompted = "";
    return addresses;
  });
  let prompted = ""; // those that the action has made it post to
  answer("prompted", () => {
    const addresses = prompted;
    prompted = "";
    return addresses;
  });
  answer("begin", () => {
    root = latest = { round: ++round, budget: ACTION_MS, trail: "" };
    timers = table(), requests = table(), openUntil = Infinity, unprompted = "", prompted = "", exchange = null;
  });
  answer("acted", () => {
    if (openUntil === Infinity && (round || document.readyState === "complete")) openUntil = now() + GRACE_MS;
    root = BACKGROUND;
  });
  answer("busy", () => {
    for (const id in requests) return "request";
    for (const id in timers) return "timer";
    if (awaitsSocket()) return "socket";
  });
  answer("give-up", () => {
    for (const id in requests) outlasting[requests[id]] = true;
  });
  answer("background", () => (current() === BACKGROUND ? "yes" : ""));
  answer("late", () => (late ? "yes" : ""));
  const inputs = ["pointermove", "pointerdown", "pointerup", "click", "keydown", "keyup", "input", "change", "focusin"];
  const onInput = () => root.round === round && enter(root);

  const wrappers = [];
  let patched = false;
  function wrap(owner, name, around) {
    wrappers[wrappers.length] = { owner, name, around, original: null, proxy: null };
  }
  function install(wrapper) {
    const { owner, name, around } = wrapper;
    if (wrapper.proxy || typeof owner[name] !== "function") return;
    // The page may keep a reference to the proxy, so once restored it only passes calls on.
    const apply = (original, self, args) => (patched ? around : Reflect.apply)(original, self, args);
    wrapper.original = owner[name];
    wrapper.proxy = new Proxy(wrapper.original, { apply });
    owner[name] = wrapper.proxy;
  }
  function uninstall(wrapper) {
    const { owner, name } = wrapper;
    if (owner[name] !== wrapper.proxy) return; // the page has wrapped ours in turn, and its wrapper must stay
    owner[name] = wrapper.original;
    wrapper.proxy = null;
  }
  answer("patch", () => {
    if (patched) return;
    patched = true;
    late = document.readyState !== "loading";
    openUntil = late ? 0 : Infinity;
    for (let n = 0; n < wrappers.length; n++) install(wrappers[n]);
    for (let n = 0; n < inputs.length; n++) addEventListener(inputs[n], onInput, true);
  });
  answer("restore", () => {
    if (!patched) return;
    patched = false;
    timers = table();
    requests = table();
    exchange = null;
    delays = table();
    for (let n = 0; n < wrappers.length; n++) uninstall(wrappers[n]);
    for (let n = 0; n < inputs.length; n++) removeEventListener(inputs[n], onInput, true);
  });

  // An input may set a timer that is too long for its action to wait for, as a search box does that waits for a pause.
  // Such timers are kept apart, with the few that they set in turn, for a step that needs their result.
  const MIN_DELAY_MS = 250, MAX_DELAY_MS = 10000, DELAYS_IN_A_ROW = 3, FOLLOW_UP_MS = 250;
  let delays = table(), delayedRequests = table(), delaysLeft = 0, hasDelayEnded = false, followUpUntil = 0;
  function delaysAllowed(from, ms) {
    if (ms > MAX_DELAY_MS) return 0;
    if (from === BACKGROUND) return delaysLeft;
    return round && !from.trail && ms >= MIN_DELAY_MS ? DELAYS_IN_A_ROW : 0;
  }
  const DELAYED = { round: -1 }; // the cause while one of them runs: no part of the round, yet no heartbeat either
  function endDelay(key, allowed, run) {
    running = DELAYED;
    delete delays[key];
    hasDelayEnded = true;
    followUpUntil = Infinity;
    delaysLeft = allowed - 1;
    try {
      return run();
    } finally {
      delaysLeft = 0;
      followUpUntil = now() + FOLLOW_UP_MS;
    }
  }
  answer("delays", () => {
    for (const key in delays) return "running";
    if (now() < followUpUntil) return "running";
    for (const id in delayedRequests) return "asking";
    const state = hasDelayEnded ? "ended" : "";
    hasDelayEnded = false;
    return state;
  });

  function schedule(name, cancel, family, delayOf, repeats) {
    wrap(window, name, (original, self, args) => {
      const callback = args[0], ms = delayOf(args);
      if (typeof callback !== "function") return Reflect.apply(original, self, args);
      const from = current();
      let cause = after(from, ms), key;
      const allowed = cause === BACKGROUND && !repeats ? delaysAllowed(from, ms) : 0;
      args[0] = function () {
        enter(cause);
        if (repeats) cause = after(cause, ms);
        if (!repeats || cause === BACKGROUND) delete timers[key];
        if (allowed) return endDelay(key, allowed, () => Reflect.apply(callback, this, arguments));
        return Reflect.apply(callback, this, arguments);
      };
      const id = Reflect.apply(original, self, args);
      key = family + id;
      if (cause !== BACKGROUND) timers[key] = true;
      if (allowed) delays[key] = true;
      return id;
    });
    wrap(window, cancel, (original, self, args) => {
      delete timers[family + args[0]];
      delete delays[family + args[0]];
      return Reflect.apply(original, self, args);
    });
  }
  schedule("setTimeout", "clearTimeout", "t", (args) => +args[1] || 0);
  schedule("setInterval", "clearInterval", "t", (args) => (args[1] > 250 ? Infinity : +args[1] || 0), true);
  schedule("requestAnimationFrame", "cancelAnimationFrame", "f", () => FRAME_MS);

  // Counts a request as pending if the action caused it. Returns what to call when it is over.
  // `kind` is its method, or "body" for the reading of an answer, which never makes a poll of it.
  function request(url, kind) {
    const from = current(), key = `<${kind} ${`${url}`.split("?")[0]}>`, id = ++serial;
    const polling = from === BACKGROUND || outlasting[key] || (url && kind !== "body" && from.trail.split(key).length > 2);
    const cause = polling ? BACKGROUND : { round, budget: from.budget, trail: from.trail + key };
    if (!polling) requests[id] = key;
    if ((running || from !== BACKGROUND) && /^post$/i.test(kind) && unprompted.length + prompted.length < 5000) {
      const address = (URL.parse?.(url, document.baseURI) ?? "") + " ";
      if (from === BACKGROUND && running !== DELAYED) unprompted += address;
      else prompted += address;
    }
    if (now() < followUpUntil) delayedRequests[id] = true;
    return () => {
      delete requests[id];
      delete delayedRequests[id];
      enter(cause);
    };
  }
  function follow(promise, url, kind) {
    const over = request(url, kind);
    if (!promise || !promise.then) return over(), promise;
    return promise.then((value) => (over(), value), (failure) => { over(); throw failure; });
  }
  wrap(window, "fetch", (original, self, args) => follow(Reflect.apply(original, self, args), args[0]?.url || args[0], args[1]?.method ?? args[0]?.method ?? "GET"));
  const readers = ["json", "text", "blob", "arrayBuffer"];
  for (let n = 0; n < readers.length; n++)
    wrap(Response.prototype, readers[n], (original, self, args) => follow(Reflect.apply(original, self, args), self.url, "body"));

  // Reading a chosen file takes a while too.
  const followRead = (original, self, args) => follow(Reflect.apply(original, self, args), "", "body");
  wrap(Blob.prototype, "text", followRead);
  wrap(Blob.prototype, "arrayBuffer", followRead);
  const fileReaders = ["readAsText", "readAsDataURL", "readAsArrayBuffer"];
  for (let n = 0; n < fileReaders.length; n++)
    wrap(FileReader.prototype, fileReaders[n], (original, self, args) => {
      const result = Reflect.apply(original, self, args);
      self.addEventListener("loadend", request("", "body"), { once: true });
      return result;
    });

  // Nothing ties a WebSocket's answer to its question. So after a message that the action sent, the page is given time
  // until something comes in and changes it. A kind of message that got no answer is not waited for again.
  const SOCKET_MS = 3000, AFTER_RECEIPT_MS = 1200, AFTER_ANSWER_MS = 150, KIND_LENGTH = 24;
  const unanswered = table();
  let exchange = null; // {kinds, limit, due, heard, answered}
  let changedAt = 0;
  function awaitsSocket() {
    if (exchange && now() > exchange.due) {
      if (!exchange.heard) for (const kind in exchange.kinds) unanswered[kind] = true;
      exchange = null;
    }
    return !!exchange;
  }
  function waitFor(ms) {
    exchange.due = now() + ms < exchange.limit ? now() + ms : exchange.limit;
  }
  function noteAnswer() {
    exchange.answered = true;
    waitFor(AFTER_ANSWER_MS);
  }
  function onSocketMessage(event) {
    if (!awaitsSocket() || exchange.answered) return;
    exchange.heard = true;
    if (changedAt >= event.timeStamp) noteAnswer(); // the page's own listener came first
    else waitFor(AFTER_RECEIPT_MS);
  }
  answer("changed", () => {
    changedAt = now();
    if (awaitsSocket() && exchange.heard && !exchange.answered) noteAnswer();
  });
  wrap(window.WebSocket?.prototype ?? table(), "send", (original, self, args) => {
    const result = Reflect.apply(original, self, args);
    const kind = self.url + (typeof args[0] === "string" ? args[0].replace(/\d+/g, "").slice(0, KIND_LENGTH) : "");
    if (!round || current() === BACKGROUND || unanswered[kind]) return result;
    // What the page sends in reply, such as a receipt of its own, does not start the wait again.
    if (running === root || !exchange) {
      const limit = now() + SOCKET_MS;
      exchange = { kinds: exchange?.kinds ?? table(), limit, due: limit, heard: false, answered: false };
    }
    exchange.kinds[kind] = true;
    self.addEventListener("message", onSocketMessage);
    return result;
  });

  const OPENED_WITH = Symbol("opened with"); // and not a WeakMap, which an old library may have removed
  wrap(XMLHttpRequest.prototype, "open", (original, self, args) => ((self[OPENED_WITH] = args), Reflect.apply(original, self, args)));
  wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
    const opened = self[OPENED_WITH], over = request(opened?.[1], opened?.[0]);
    const ended = () => self.readyState === 4 && (self.removeEventListener("readystatechange", ended, true), over());
    self.addEventListener("readystatechange", ended, true);
    try {
      return Reflect.apply(original, self, args);
    } catch (failure) {
      over();
      throw failure;
    }
  });
})(typeof getEventListeners === "function" ? getEventListeners : null);
