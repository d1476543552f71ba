import { currency } from "./main.js";

export const label = ({ name, price }) => `${name} ${currency}${price}`;
