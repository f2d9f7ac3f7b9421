// The page holds no state. It sends each change to the server, and shows the HTML that returns.
"use strict";

const send = (name, value) => Shiny.setInputValue(name, value, { priority: "event" });
const isTyped = (node) => node.matches("input:not([type=checkbox], [type=radio])");

// Replacing a region would lose the focus, the scroll and half-typed text, so it is patched.
function patchChildren(old, fresh) {
  const byId = new Map([...old.children].filter((n) => n.id).map((n) => [n.id, n]));
  const ids = new Set([...fresh.children].map((n) => n.id));
  for (const [id, node] of byId) if (!ids.has(id)) node.remove();
  let at = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    const twin = node.id ? byId.get(node.id) : at && !at.id ? at : null;
    if (twin?.nodeName !== node.nodeName) {
      old.insertBefore(node, at);
      continue;
    }
    if (twin === at) at = at.nextSibling;
    else old.insertBefore(twin, at);
    patch(twin, node);
  }
  while (at) {
    const next = at.nextSibling;
    at.remove();
    at = next;
  }
}

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const changed = !old.isEqualNode(fresh);
  const { value, checked } = fresh;
  if (changed) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const wanted = fresh.getAttribute(name);
      if (name === "open" || wanted === old.getAttribute(name)) continue;
      if (wanted === null) old.removeAttribute(name);
      else old.setAttribute(name, wanted);
    }
    patchChildren(old, fresh);
  }
  if (!changed || !old.dataset?.path) return;
  if (isTyped(old) && old === document.activeElement) return;
  if (old.value !== value) old.value = value;
  if (checked !== undefined) old.checked = checked;
}

class Region extends Shiny.OutputBinding {
  find(scope) {
    return $(scope).find(".region");
  }
  renderValue(region, html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    const seen = new Set([...region.querySelectorAll(".error, select")].map((n) => n.id));
    patchChildren(region, template.content);
    const error = [...region.querySelectorAll(".error:not(.rule)")].find((n) => !seen.has(n.id));
    error?.scrollIntoView({ block: "nearest" });
    const menus = [...region.querySelectorAll("select")].filter((n) => !seen.has(n.id));
    if (document.activeElement.matches("section > .link")) menus[0]?.focus(); // a row was added
  }
}
Shiny.outputBindings.register(new Region(), "glmreport.region");

function editOf(control) {
  const { type, value, checked } = control;
  const path = JSON.parse(control.dataset.path);
  const action = control.dataset.action;
  if (action === "add") return [checked ? "add" : "remove", path, JSON.parse(value)];
  if (type === "checkbox") return [action, path, checked];
  const numeric = control.matches("[type=number], [type=range], .number");
  if (numeric) return [action, path, value ? Number(value) : null];
  return [action, path, isTyped(control) ? value : JSON.parse(value)];
}

let waiting = null;
function flush() {
  if (!waiting) return;
  clearTimeout(waiting.timer);
  if (waiting.control.validity.valid) send("edits", [editOf(waiting.control)]);
  waiting = null;
}

// Typing and dragging are sent after a pause; a list only when it is whole.
for (const kind of ["input", "change"]) {
  document.addEventListener(kind, ({ target: control }) => {
    if (!control.dataset.path) return;
    const early = kind === "input";
    if (early && (!isTyped(control) || control.dataset.action === "list")) return;
    if (waiting?.control === control) clearTimeout(waiting.timer);
    else flush();
    if (control.type === "range") {
      control.parentNode.querySelector("output").textContent = control.value;
    }
    const pause = { range: 120, search: 150 }[control.type] ?? 500;
    waiting = { control, timer: setTimeout(flush, pause) };
    if (!early) flush();
  });
}
window.addEventListener("beforeunload", () => {
  document.activeElement?.blur();
  flush();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return target.closest(".variables td")?.parentNode.querySelector("input").click();
  flush();
  const { edits, command } = button.dataset;
  if (edits) send("edits", JSON.parse(edits));
  else if (command === "open") document.getElementById("file").click();
  else send("command", command);
});

document.addEventListener("keydown", (event) => {
  const undo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (undo && !event.target.matches("input:read-write")) send("command", "undo");
});

// This runs before Shiny's own handler, so a file that is too large is never sent.
document.addEventListener(
  "change",
  (event) => {
    const input = event.target;
    if (input.id !== "file" || !input.files.length) return;
    if ([...input.files].every((file) => file.size <= document.body.dataset.mostBytes)) {
      return document.body.classList.add("uploading");
    }
    event.stopPropagation();
    input.value = "";
    send("command", "too large");
  },
  true,
);
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const input = document.getElementById("file");
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});

Shiny.addCustomMessageHandler("download", ({ name }) => {
  Object.assign(document.createElement("a"), { href: `downloads/${name}`, download: name }).click();
});
Shiny.addCustomMessageHandler("opened", (_) => document.body.classList.remove("uploading"));
$(document).on("shiny:disconnected", () => document.body.classList.add("stopped"));
