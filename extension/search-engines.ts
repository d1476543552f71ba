export interface SearchEngine {
  name: string;
  /** `%s` stands for the query. */
  url: string;
}

export const defaultSearchEngine: SearchEngine = { name: "DuckDuckGo", url: "https://html.duckduckgo.com/html/?q=%s" };

export const searchEngines: SearchEngine[] = [
  defaultSearchEngine,
  { name: "Bing", url: "https://www.bing.com/search?q=%s" },
  { name: "Brave Search", url: "https://search.brave.com/search?q=%s" },
  { name: "Google", url: "https://www.google.com/search?q=%s" },
];
