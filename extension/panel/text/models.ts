import type { Feature, Message, Price, Traits } from "../../../wasm/embed/api.gen";
import { formatTokens } from "./format";

export const lackWords: Record<Feature, string> = {
  tools: "This model cannot use tools. It can chat, but not work with pages or files.",
  vision: "This model cannot see images.",
  reasoning: "This model has no setting for reasoning effort.",
  streaming: "This server does not stream, so each reply comes in one piece.",
};

const leastMillis = 500;

const rate = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
  trailingZeroDisplay: "stripIfInteger",
});

export function isFree(price: Price | undefined): boolean {
  return price?.input === 0 && price.output === 0 && !price.tiers?.length;
}

export function formatPrice(price: Price | undefined): string {
  if (!price) return "Price unknown";
  return isFree(price) ? "Free" : `${rate.format(price.input)} in, ${rate.format(price.output)} out per 1M tokens`;
}

/** What tells one model of a list from the next. */
export function summaryOf({ contextTokens, price, lacks }: Traits): string {
  return [
    price && (isFree(price) ? "Free" : `${rate.format(price.input)} in, ${rate.format(price.output)} out`),
    contextTokens && `${formatTokens(contextTokens)} context`,
    lacks?.includes("tools") && "No tools",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The model that wrote a reply, and its speed if the reply took long enough to tell. */
export function describeReply({ source, usage }: Message): string {
  const speed = usage?.millis && usage.millis >= leastMillis && Math.round((1000 * usage.output) / usage.millis);
  return [source?.model, speed && `${speed} tokens/s`].filter(Boolean).join(" · ");
}
