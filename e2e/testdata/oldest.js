// Takes from a global scope what the oldest Chromium lacks. The test calls it before any of the extension's code.
(version, missing) => {
  if (globalThis.aged) return;
  globalThis.aged = true;
  for (const { owner, name } of missing) {
    const key = name.startsWith("@@") ? Symbol[name.slice(2)] : name;
    const holder = owner === "Window" ? globalThis : globalThis[owner];
    if (owner === "Iterator" && name) Reflect.deleteProperty(Object.getPrototypeOf(Object.getPrototypeOf([].keys())), key);
    else if (!name) Reflect.deleteProperty(globalThis, owner);
    else for (const place of [holder, holder?.prototype]) if (place) Reflect.deleteProperty(place, key);
  }
  // Its well-known symbols cannot be deleted.
  const Native = Symbol;
  globalThis.Symbol = (description) => Native(description);
  for (const name of Object.getOwnPropertyNames(Native)) {
    if (!/dispose/i.test(name)) Reflect.set(Symbol, name, Native[name]);
  }
  Object.defineProperty(navigator, "userAgent", { value: navigator.userAgent.replace(/Chrome\/\d+/, `Chrome/${version}`) });

  if (globalThis.Element) {
    const { checkVisibility } = Element.prototype;
    Element.prototype.checkVisibility = function ({ checkOpacity, checkVisibilityCSS } = {}) {
      return checkVisibility.call(this, { checkOpacity, checkVisibilityCSS });
    };
  }
  if (globalThis.chrome?.debugger) {
    chrome.storage.session.getKeys = chrome.offscreen.hasDocument = undefined;
    const { sendCommand } = chrome.debugger;
    chrome.debugger.sendCommand = (target, ...rest) => {
      if ("sessionId" in target) throw new TypeError("Unexpected property: 'sessionId'.");
      return sendCommand(target, ...rest);
    };
  }
};
