import same from "../data/kettles.json" with { type: "json" };
import { label } from "lib/label.js";

export const currency = "€";

const kettles = await (await fetch("data/kettles.json")).json();
document.querySelector("#list").innerHTML = kettles.map((it) => `<li>${label(it)} <img alt="" width="8" src="img/${"logo"}.svg">`).join("");

const name = "late";
const picture = new Image();
picture.src = new URL("../img/logo.svg", import.meta.url);
await picture.decode();
const request = new XMLHttpRequest();
request.open("GET", "data/kettles.json");
const worker = new Worker("js/worker.js", { type: "module" });
worker.postMessage(2);
const facts = await Promise.all([
  same.length,
  import(`./${name}.js`).then((module) => module.default),
  picture.naturalWidth,
  new Promise((resolve) => Object.assign(request, { onload: () => resolve(request.status) }).send()),
  new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data))),
  document.fonts.load("1em Own").then(([font]) => font.status),
  new Promise(requestAnimationFrame).then(() => `visit ${localStorage.visits}`),
]);
document.querySelector("#facts").textContent = facts.join(" ");

document.querySelector("#export").onclick = () => {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob(["a,b"])), download: "list.csv" });
  link.click();
  URL.revokeObjectURL(link.href);
};
