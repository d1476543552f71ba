import type { ConnectionKind } from "../../../wasm/embed/api.gen";

export interface Preset {
  id: string;
  name: string;
  kind: ConnectionKind;
  baseUrl: string;
  /** A hosted service needs a key; a server of one's own seldom does. */
  hosted?: boolean;
}

export const ollama: Preset = {
  id: "ollama",
  name: "Ollama",
  kind: "ollama",
  baseUrl: "http://localhost:11434",
};

export const custom: Preset = { id: "custom", name: "Custom", kind: "chat", baseUrl: "" };

export const openAI = service("openai", "OpenAI", "https://api.openai.com/v1");

export const chatPresets: Preset[] = [
  openAI,
  service("openrouter", "OpenRouter", "https://openrouter.ai/api/v1"),
  service("groq", "Groq", "https://api.groq.com/openai/v1"),
  { id: "lmstudio", name: "LM Studio", kind: "chat", baseUrl: "http://localhost:1234/v1" },
  { id: "llamacpp", name: "llama.cpp", kind: "chat", baseUrl: "http://localhost:8080/v1" },
  custom,
];

function service(id: string, name: string, baseUrl: string): Preset {
  return { id, name, kind: "chat", baseUrl, hosted: true };
}
