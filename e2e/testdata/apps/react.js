import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";

const ROW = 30;

// Only the rows in view exist, and their elements are reused as the list scrolls.
function VirtualList() {
  const [first, setFirst] = useState(0);
  const rows = Array.from({ length: 8 }, (_, at) => {
    const style = { position: "absolute", top: (first + at) * ROW, height: ROW };
    return first + at < 5000 && h("button", { key: at, style, onClick: () => report(`row ${first + at}`) }, `Row ${first + at}`);
  });
  const onScroll = (event) => setFirst(Math.floor(event.target.scrollTop / ROW));
  const box = { role: "region", "aria-label": "Rows", style: { height: 200, overflow: "auto" }, onScroll };
  return h("div", box, h("div", { style: { height: 5000 * ROW, position: "relative" } }, rows));
}

function Booking() {
  const [booking, setBooking] = useState({ name: "", guests: "", day: "", room: "Single", breakfast: false });
  const field = (name, label, type, tidy = (value) => value) => {
    const onChange = ({ target }) => setBooking({ ...booking, [name]: type === "checkbox" ? target.checked : tidy(target.value) });
    return h("label", null, label, h("input", { type, onChange, [type === "checkbox" ? "checked" : "value"]: booking[name] }));
  };
  const rooms = ["Single", "Suite", "Sea view"].map((room) => h("option", { key: room }, room));
  return h(
    "div",
    null,
    field("name", "Name", "text"),
    field("guests", "Guests", "text", (value) => (/^\d*$/.test(value) ? value : booking.guests)),
    field("day", "Day", "date"),
    h("select", { "aria-label": "Room", value: booking.room, onChange: ({ target }) => setBooking({ ...booking, room: target.value }) }, rooms),
    field("breakfast", "Breakfast", "checkbox"),
    h("button", { onClick: () => report(Object.values(booking).join()) }, "Book"),
  );
}

createRoot(document.getElementById("app")).render([h(Booking, { key: 1 }), h(VirtualList, { key: 2 })]);
