/** For the few features that cannot be looked for. In another browser it is NaN, and every comparison is false. */
export const chromiumVersion = Number(/Chrome\/(\d+)/.exec(navigator.userAgent)?.[1]);
