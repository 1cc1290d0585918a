// Printing, the file pickers and the clipboard lead out of the page, where Playwright cannot follow. This script runs
// among the page's own, like probe.js, and stands in for them during an action. At other times it passes them on.
(function () {
  const LOAD_MS = 3000; // a page may print itself this soon after it has loaded
  const BUSY_MS = 500;
  const bus = performance;
  const tell = bus.dispatchEvent.bind(bus);
  if (!tell(new CustomEvent("bread:system-there", { cancelable: true }))) return;
  bus.addEventListener("bread:system-there", (event) => event.preventDefault());

  let activeUntil = 0;
  if (document.readyState === "loading") {
    activeUntil = Infinity;
    addEventListener("load", () => (activeUntil = bus.now() + LOAD_MS));
  }
  let isActing = false;
  bus.addEventListener("bread:begin", () => (isActing = true));
  bus.addEventListener("bread:end", () => (isActing = false));

  let copied = "";
  let printed = null; // the elements that were on the page when it asked to be printed
  let framePrinted = false;
  bus.addEventListener("bread:frame-printed", () => (framePrinted = true));
  bus.addEventListener("bread:copied", () => {
    tell(new CustomEvent("bread:reply", { detail: copied }));
    copied = "";
  });
  bus.addEventListener("bread:printed", () => {
    let detail = framePrinted ? "frame" : "";
    if (printed) detail = printed.every((element) => element.isConnected) ? "page" : "gone";
    tell(new CustomEvent("bread:reply", { detail }));
    printed = null;
    framePrinted = false;
  });

  // During an action, call `standIn(args, callOriginal)` in place of a method. The method is wrapped only for a run.
  function replace(owner, name, standIn) {
    const method = owner?.[name];
    if (typeof method !== "function") return;
    const proxy = new Proxy(method, {
      apply(original, self, args) {
        const callOriginal = () => Reflect.apply(original, self, args);
        return isActing || bus.now() < activeUntil ? standIn(args, callOriginal) : callOriginal();
      },
    });
    bus.addEventListener("bread:patch", () => {
      if (owner[name] === method) owner[name] = proxy;
    });
    bus.addEventListener("bread:restore", () => {
      isActing = false;
      activeUntil = 0;
      if (owner[name] === proxy) owner[name] = method;
    });
  }

  // The text reaches the model even where a browser without a window refuses the real clipboard.
  replace(window.Clipboard?.prototype, "writeText", async ([text], callOriginal) => {
    copied = String(text);
    await whileBusy(callOriginal().catch(() => {}));
  });
  replace(window.Clipboard?.prototype, "write", async ([items], callOriginal) => {
    if (!items[0]?.types.includes("text/plain")) return callOriginal();
    const written = callOriginal().catch(() => {});
    copied = await whileBusy(items[0].getType("text/plain").then((blob) => blob.text()));
    await whileBusy(written);
  });

  // An action waits for the timers that it starts, so this one makes it wait for the promise.
  function whileBusy(promise) {
    const timer = setTimeout(() => {}, BUSY_MS);
    return promise.finally(() => clearTimeout(timer));
  }

  replace(window, "print", () => {
    if (window === window.top) {
      printed = Array.from(document.body?.children ?? []).filter((element) => element.checkVisibility());
      return;
    }
    try {
      window.top.performance.dispatchEvent(new CustomEvent("bread:frame-printed"));
    } catch {
      framePrinted = true; // the top document is another site's
    }
  });

  // An ordinary file input opens a chooser that Playwright sees.
  replace(window, "showOpenFilePicker", ([options]) => {
    const input = document.createElement("input");
    input.type = "file";
    input.multiple = Boolean(options?.multiple);
    return new Promise((resolve, reject) => {
      input.onchange = () => resolve(Array.from(input.files, fileHandle));
      input.oncancel = () => reject(new DOMException("No file was chosen.", "AbortError"));
      input.click();
    });
  });

  replace(window, "showSaveFilePicker", async ([options]) => {
    const extension = Object.values(options?.types?.[0]?.accept ?? {}).flat()[0] ?? "";
    return fileHandle(new File([], options?.suggestedName || `download${extension}`));
  });

  // A stand-in for a FileSystemFileHandle. Whatever is written to it becomes a download, so no given file is changed.
  function fileHandle(firstVersion) {
    let file = firstVersion;
    const handle = {
      kind: "file",
      name: file.name,
      getFile: async () => file,
      isSameEntry: async (other) => other === handle,
      queryPermission: async () => "granted",
      requestPermission: async () => "granted",
      createWritable: async (options) =>
        writableFile(options?.keepExistingData ? file : new Blob(), (content) => {
          file = new File([content], file.name, { type: file.type });
          download(file);
        }),
    };
    return handle;
  }

  // A stand-in for a FileSystemWritableFileStream.
  function writableFile(initial, onClose) {
    let content = initial;
    let position = 0;
    const resized = (size) => new Blob([content.slice(0, size), new Uint8Array(Math.max(0, size - content.size))]);
    function write(chunk) {
      const isCommand = !(chunk instanceof Blob) && typeof chunk.type === "string";
      const command = isCommand ? chunk : { type: "write", data: chunk };
      position = command.position ?? position;
      if (command.type === "truncate") {
        content = resized(command.size);
        position = Math.min(position, command.size);
      } else if (command.type === "write") {
        const data = new Blob([command.data]);
        content = new Blob([resized(position), data, content.slice(position + data.size)]);
        position += data.size;
      }
    }
    const stream = new WritableStream({ write, close: () => onClose(content) });
    stream.write = async (chunk) => write(chunk);
    stream.seek = async (offset) => write({ type: "seek", position: offset });
    stream.truncate = async (size) => write({ type: "truncate", size });
    return stream;
  }

  function download(file) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(file);
    link.download = file.name;
    link.click();
  }
})();
