const ruleId = 1;

/** Changes two headers of the extension's own requests, and of no web page's. */
export function installRequestRule(): Promise<void> {
  return chrome.declarativeNetRequest.updateSessionRules({
    removeRuleIds: [ruleId],
    addRules: [
      {
        id: ruleId,
        condition: { initiatorDomains: [chrome.runtime.id], resourceTypes: ["xmlhttprequest"] },
        action: {
          type: "modifyHeaders",
          requestHeaders: [
            // Ollama refuses a POST from an extension's origin.
            { header: "Origin", operation: "remove" },
            // Chromium silently sends a request again if a connection that it reused ends with no response.
            { header: "Connection", operation: "set", value: "close" },
          ],
        },
      },
    ],
  });
}
