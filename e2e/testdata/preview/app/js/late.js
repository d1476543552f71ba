import { total } from "./total.js";

export default `late${total([])}`;
