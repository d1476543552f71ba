import { total } from "./total.js";

onmessage = async ({ data }) => postMessage(data * total(await (await fetch("../data/kettles.json")).json()));
