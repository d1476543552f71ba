// Node 20 lacks it, and the Go side calls it by this name.
if (!Promise.withResolvers) {
  Object.defineProperty(Promise, "withResolvers", {
    configurable: true,
    writable: true,
    value() {
      let settlers = {};
      const promise = new Promise((resolve, reject) => {
        settlers = { resolve, reject };
      });
      return { promise, ...settlers };
    },
  });
}
